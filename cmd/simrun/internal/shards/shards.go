// Package shards joins what the shards of a search printed with --json.
package shards

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
)

// Merge reads files, folders of .json files, or stdin for "-". It gives each
// scenario the result that one machine would have had.
func Merge(paths []string, stdin io.Reader, allowCommands bool) ([]jsonreport.Searched, error) {
	var documents [][]jsonreport.Searched
	for _, path := range paths {
		more, err := read(path, stdin)
		if err != nil {
			return nil, err
		}
		documents = append(documents, more...)
	}
	var all []jsonreport.Searched
	var errs []error
	for _, parts := range byScenario(documents) {
		whole, err := join(parts, allowCommands)
		errs = append(errs, err)
		if err == nil {
			all = append(all, whole)
		}
	}
	return all, errors.Join(errs...)
}

func read(path string, stdin io.Reader) (documents [][]jsonreport.Searched, err error) {
	if path == "-" {
		return jsonreport.Read("standard input", stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.IsDir() {
		return jsonreport.Read(path, f)
	}
	inside, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, item := range inside {
		if strings.EqualFold(filepath.Ext(item.Name()), ".json") && !item.IsDir() {
			more, err := read(filepath.Join(path, item.Name()), stdin)
			if err != nil {
				return nil, err
			}
			documents = append(documents, more...)
		}
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s: this folder has no .json file; did the shards finish?", path)
	}
	return documents, nil
}

// byScenario matches the shards' scenarios by name, and by order where names are
// shared. Paths would not do, since they may differ between machines.
func byScenario(documents [][]jsonreport.Searched) (groups [][]jsonreport.Searched) {
	type identity struct {
		name string
		nth  int
	}
	group := map[identity]int{}
	for _, document := range documents {
		seen := map[string]int{}
		for _, s := range document {
			id := identity{s.Result.Scenario.Name, seen[s.Result.Scenario.Name]}
			seen[id.name]++
			if _, ok := group[id]; !ok {
				group[id] = len(groups)
				groups = append(groups, nil)
			}
			groups[group[id]] = append(groups[group[id]], s)
		}
	}
	return groups
}

func join(parts []jsonreport.Searched, allowCommands bool) (whole jsonreport.Searched, err error) {
	whole = parts[0]
	var results []*sim.Result
	for _, part := range parts {
		results = append(results, part.Result)
	}
	whole.Result, err = sim.Merge(results)
	if err != nil {
		return whole, err
	}
	for i := range whole.Result.Broken {
		if err := retell(&whole.Result.Broken[i], allowCommands); err != nil {
			return whole, fmt.Errorf("scenario %q: %w", whole.Result.Scenario.Name, err)
		}
	}
	return whole, nil
}

// retell gives a failure, and its remedies, the histories that its shard left out.
func retell(f *sim.Failure, allowCommands bool) error {
	run, err := sim.Replay(f.Story, sim.Options{AllowCommands: allowCommands})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(run.Broken, func(v invariants.Violation) bool { return v.Invariant == f.Invariant })
	if i < 0 {
		return fmt.Errorf(
			"a shard's story does not break %s here; merge with the release of simrun that the shards ran",
			f.Invariant,
		)
	}
	f.History = run.History
	f.Event = run.Broken[i].Event
	for i := range f.Remedies {
		remedy := &f.Remedies[i]
		if remedy.Story == nil {
			continue
		}
		after, err := sim.Replay(*remedy.Story, sim.Options{AllowCommands: allowCommands})
		if err != nil {
			return err
		}
		remedy.History = after.History
	}
	return nil
}
