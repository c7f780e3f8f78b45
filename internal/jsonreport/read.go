package jsonreport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/textfile"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// maxBytes limits what is read from one file.
const maxBytes = 64 << 20

const wanted = `merge reads what "simrun run --json" or "simrun gate --json" printed, and nothing else`

// Read reads one or more [Searches] documents that follow each other. A failure
// comes back with its story, and without the history that replaying it gives.
func Read(name string, r io.Reader) (documents [][]Searched, err error) {
	data, err := io.ReadAll(io.LimitReader(textfile.Decode(r), maxBytes+1))
	if err == nil && len(data) > maxBytes {
		err = fmt.Errorf("the file is over the limit of %d MiB; %s", maxBytes>>20, wanted)
	}
	if err != nil {
		return nil, &scenarios.Error{File: name, Err: err}
	}
	for dec := json.NewDecoder(bytes.NewReader(data)); ; {
		var raw json.RawMessage
		err := dec.Decode(&raw)
		syntax, invalid := errors.AsType[*json.SyntaxError](err)
		var one []Searched
		switch {
		case errors.Is(err, io.EOF) && len(documents) > 0:
			return documents, nil
		case errors.Is(err, io.EOF):
			err = errors.New("the file is empty; did its shard finish?")
		case invalid:
			// The decoder's offset leaves out the white space between documents.
			start := int(dec.InputOffset())
			if again, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data[start:], &raw)); ok {
				syntax = again
			}
			before := data[:min(start+int(syntax.Offset), len(data))]
			line := bytes.Count(before, []byte("\n")) + 1
			column := len(before) - bytes.LastIndexByte(before, '\n') - 1
			return nil, &scenarios.Error{
				File:   name,
				Line:   line,
				Column: max(column, 1),
				Err:    fmt.Errorf("%w; %s", err, wanted),
			}
		case err != nil:
			err = errors.New("the JSON is cut short; did its shard finish?")
		default:
			one, err = readDocument(raw)
		}
		if err != nil {
			return nil, &scenarios.Error{File: name, Err: err}
		}
		documents = append(documents, one)
	}
}

func readDocument(raw []byte) ([]Searched, error) {
	var doc Searches
	err := json.Unmarshal(raw, &doc)
	mistyped, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case doc.Format > Format:
		return nil, fmt.Errorf(
			"the file has format %d, and this release reads only format %d; upgrade fencesim",
			doc.Format,
			Format,
		)
	case wrongType:
		return nil, fmt.Errorf("%s cannot be a JSON %s; %s", cmp.Or(mistyped.Field, "the document"), mistyped.Value, wanted)
	case err != nil:
		return nil, err
	case len(doc.Errors) > 0:
		return nil, fmt.Errorf("this shard ended with an error, so run it again: %s", doc.Errors[0].Message)
	case doc.Format != Format || doc.Scenarios == nil:
		return nil, errors.New(`"format" or "scenarios" is missing; ` + wanted)
	}
	var all []Searched
	for i := range doc.Scenarios {
		s := &doc.Scenarios[i]
		r, err := s.result()
		if err != nil {
			return nil, fmt.Errorf("scenarios[%d]: %w", i, err)
		}
		all = append(all, Searched{Result: r, Source: s.Source, Design: s.Design, Line: s.Line})
	}
	return all, nil
}

func (s *Scenario) result() (*sim.Result, error) {
	r := &sim.Result{
		Scenario: spec.Scenario{
			Name:    s.Name,
			About:   s.About,
			Expect:  spec.Expect(s.Expect),
			Failure: (*spec.Failure)(s.Failure),
		},
		Verdict:     s.Verdict,
		Expectation: s.Expectation,
		Reasons:     s.Reasons,
		Notes:       s.Notes,
		Search:      s.Search,
		Seed:        s.Seed,
		Shard:       sim.Shard(s.Shard),
		Budget:      s.Budget,
		Runs:        s.Runs,
		Events:      s.Events,
		Unfinished:  s.Unfinished,
		Interrupted: s.Interrupted,
		Checked:     s.Checked,
		Faults:      s.Faults,
		Coverage:    s.Coverage,
		Bounds:      s.Bounds,
	}
	var err error
	// A damaged shard must not pass for one that found nothing.
	require := func(ok bool, field string) {
		if !ok && err == nil {
			err = fmt.Errorf("%q is missing or damaged; %s", field, wanted)
		}
	}
	digest := func(hex, field string) history.Digest {
		d, bad := strconv.ParseUint(hex, 16, 64)
		require(bad == nil && len(hex) == 16, field)
		return history.Digest(d)
	}
	require(s.Name != "", "name")
	require(slices.Contains([]sim.Verdict{sim.Holds, sim.Broken, sim.Inconclusive}, s.Verdict), "verdict")
	require(slices.Contains([]sim.Expectation{"", sim.Met, sim.Unmet, sim.Undecided}, s.Expectation), "expectation")
	require(s.Broken != nil && (s.Verdict == sim.Broken) == (len(s.Broken) > 0), "broken")
	require(s.Shard.Index >= 0 && s.Shard.Index < s.Shard.Count, "shard")
	require(s.Runs >= 0 && s.Events >= 0, "runs")
	require(s.Search != "", "search")
	require(len(s.Checked) > 0, "checked")
	r.Digest = digest(s.Digest, "digest")
	r.Fingerprint = digest(s.Fingerprint, "fingerprint")
	parse := func(file, field string) spec.Scenario {
		scenario, bad := scenarios.Parse(field, []byte(file))
		if bad != nil && err == nil {
			err = errors.New(bad.Error()) // its place is not one in this file
		}
		return scenario
	}
	if s.Text != "" {
		r.Scenario = parse(s.Text, "scenario")
	}
	if s.Doubts == nil {
		s.migrate(r)
	} else {
		r.Aimed = results.Aimed{Runs: s.Aimed.Runs, Events: s.Aimed.Events, Places: s.Aimed.Places, Swept: s.Aimed.Swept}
		r.Aimed.Digest = digest(s.Aimed.Digest, "aimed")
	}
	for _, d := range s.Doubts {
		r.Doubts = append(r.Doubts, results.Doubt(d))
	}
	if s.States != nil && s.Complete != nil {
		r.States = *s.States
		r.Complete = *s.Complete
	}
	for _, slice := range s.Metrics {
		r.Metrics = append(r.Metrics, slice.Slice)
	}
	for _, f := range s.Broken {
		require(slices.Contains(s.Checked, f.Invariant), "invariant")
		one := sim.Failure{
			Invariant: f.Invariant, Why: f.Why, Seed: f.Seed, Digest: digest(f.Digest, "digest"),
			Run: f.Run, Count: f.Count, Aimed: f.Aimed, Steps: f.Steps, Story: parse(f.Story, "story"),
		}
		for _, m := range f.Remedies {
			remedy := sim.Remedy{
				Change:    m.Change,
				Effect:    m.Effect,
				StoppedBy: m.StoppedBy,
				Runs:      m.Runs,
				Seed:      m.Seed,
				Breaks:    m.Breaks,
			}
			if m.Story != "" {
				remedy.Story = new(parse(m.Story, "story"))
			}
			one.Remedies = append(one.Remedies, remedy)
		}
		r.Broken = append(r.Broken, one)
	}
	return r, err
}

// migrate fills in what a document has only in other words, if it is from before results had doubts.
func (s *Scenario) migrate(r *sim.Result) {
	for _, slice := range s.Metrics {
		r.Coverage.Accepted += slice.Accepted
	}
	for _, reason := range s.Reasons {
		if fault, _, ok := strings.Cut(reason, " is listed but cannot strike"); ok {
			r.Doubts = append(r.Doubts, results.Doubt{Cause: results.CannotStrike, About: fault, Text: reason})
		}
	}
}
