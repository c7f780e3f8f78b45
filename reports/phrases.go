package reports

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/stats"
)

// This file has the wording that the formats share, so that they cannot disagree.

// name tells a saved failure from its design, whose name it shares.
func (s Searched) name() string {
	name := cmp.Or(s.Result.Scenario.Name, s.Source, "scenario")
	switch {
	case s.qualifier != "":
		return name + " (" + s.qualifier + ")"
	case s.Result.Scenario.Failure != nil && s.Source != "":
		return name + " (" + filepath.Base(s.Source) + ")"
	}
	return name
}

// toldApart gives scenarios of one name their sources as well, and numbers those that have one source too.
func toldApart(all []Searched) []Searched {
	all = slices.Clone(all)
	for _, qualify := range []func(s Searched, nth int) string{
		func(s Searched, _ int) string { return filepath.ToSlash(s.Source) },
		func(s Searched, nth int) string { return strings.TrimSpace(fmt.Sprintf("%s #%d", s.qualifier, nth)) },
	} {
		namesakes := map[string][]int{}
		for i, s := range all {
			namesakes[s.name()] = append(namesakes[s.name()], i)
		}
		for _, group := range namesakes {
			for n := 0; n < len(group) && len(group) > 1; n++ {
				all[group[n]].qualifier = qualify(all[group[n]], n+1)
			}
		}
	}
	return all
}

// word names the scenario's standing.
func (s Searched) word() string {
	switch {
	case s.unsearched && !s.skipped:
		return "error"
	case s.Result.Expectation == "":
		return verdictWords[s.standing()]
	}
	return gateWords[s.standing()]
}

// expected reports whether a gate asked to see this failure.
func (s Searched) expected(f *sim.Failure) bool {
	return s.Result.Expectation != "" && slices.Contains(s.Result.Scenario.Expect.Breaks, f.Invariant)
}

// surprises are the failures that nobody asked for.
func (s Searched) surprises() []*sim.Failure {
	var list []*sim.Failure
	for i := range s.Result.Broken {
		if f := &s.Result.Broken[i]; !s.expected(f) && s.Result.Expectation != sim.Met {
			list = append(list, f)
		}
	}
	return list
}

// gist says in a phrase what became of the scenario.
func (s Searched) gist() string {
	r := s.Result
	var names []invariants.Name
	for i := range r.Broken {
		names = append(names, r.Broken[i].Invariant)
	}
	switch {
	case s.unsearched:
		return "not searched"
	case len(names) > 0 && r.Expectation == sim.Met:
		return "breaks " + text.And(names) + ", as expected"
	case r.Scenario.Failure != nil && slices.Contains(names, r.Scenario.Failure.Invariant):
		return "still fails: breaks " + text.And(names)
	case len(names) > 0:
		return "breaks " + text.And(names)
	case s.Replayed != nil && s.Replayed.Answer == sim.NoLongerApplies:
		return "no longer applies"
	case r.Verdict != sim.Holds:
		return "cannot tell after " + extent(r)
	case s.Replayed != nil && s.Replayed.Answer == sim.NowPasses:
		return "now passes: " + strings.TrimSuffix(s.Replayed.StoppedBy, ".")
	case s.isReplay():
		return "holds in this run, with " + text.Count(countRun(s.Replayed.History).commits, "commit") + " attempted"
	case r.Expectation == sim.Unmet:
		return "nothing broke in " + extent(r)
	}
	commits := text.Count(r.Coverage.Commits, "commit")
	if allRefused(r) {
		commits += ", all refused"
	} else if search.FewCommits(r) != "" {
		commits += "; few tasks commit"
	}
	return fmt.Sprintf(
		"holds in %s (%s, %s, %s)",
		extent(r),
		text.Count(r.Events, "event"),
		text.Count(len(r.Checked), "invariant"),
		commits,
	)
}

// complaint says in a sentence or two why a scenario did not pass.
func (s Searched) complaint() string {
	var parts []string
	for _, reason := range s.Result.Reasons {
		parts = append(parts, fullStop(reason))
	}
	for _, f := range s.surprises() {
		parts = append(parts, f.Why)
	}
	return cmp.Or(strings.Join(parts, " "), fullStop(s.gist()))
}

func extent(r *sim.Result) string {
	switch r.Search {
	case sim.Exhaustive:
		if !byReplay(r) {
			return text.Count(r.States, "state")
		}
	case sim.Scripted:
		return text.Count(r.Runs, "scripted run")
	}
	return text.Count(r.Runs, "run")
}

// byReplay reports whether an exhaustive search made whole runs, and so has no states to count.
func byReplay(r *sim.Result) bool { return r.States == 0 && r.Runs > 0 }

// allRefused reports whether nothing broke, and every commit was refused. It is
// false for an exhaustive search, which has no metrics.
func allRefused(r *sim.Result) bool {
	accepted := slices.ContainsFunc(r.Metrics, func(m stats.Slice) bool { return m.Accepted > 0 })
	return len(r.Broken) == 0 && r.Coverage.Commits > 0 && len(r.Metrics) > 0 && !accepted
}

// labelled is a short label and what it says.
type labelled struct{ Label, Text string }

// covered says what a search looked at. No verdict is shown without it.
func (s Searched) covered() []labelled {
	if s.unsearched {
		return []labelled{{"covered", "nothing"}}
	}
	if s.isReplay() {
		return replayCovered(s.Replayed)
	}
	r := s.Result
	size := fmt.Sprintf(
		"%s, %s, %s attempted",
		extent(r),
		text.Count(r.Events, "event"),
		text.Count(r.Coverage.Commits, "commit"),
	)
	switch r.Search {
	case sim.Scripted:
		size += "; other schedules were not searched"
	case sim.Exhaustive:
		size += "; exhaustive search, " + map[bool]string{true: "complete within its bounds", false: "not complete"}[r.Complete]
	default:
		size += fmt.Sprintf("; %s search from seed %s", r.Search, r.Seed)
	}
	if r.Shard.Count > 1 {
		size += fmt.Sprintf("; shard %d/%d", r.Shard.Index, r.Shard.Count)
	}
	if r.Interrupted {
		size += "; interrupted"
	}
	if r.Unfinished > 0 {
		size += "; " + text.Count(r.Unfinished, "run") + " cut off by a limit"
	}
	list := append(systemFacts(&r.Scenario, r.Notes), labelled{"covered", size})
	if aimed := r.Aimed; aimed.Runs > 0 {
		how := "swept"
		if len(r.Scenario.Programs) > 0 {
			how = "tried"
		}
		made := fmt.Sprintf("%s more, %s", text.Count(aimed.Runs, "run"), text.Count(aimed.Events, "event"))
		if aimed.Places > 0 || how == "swept" { // a search of programs may end before it has listed them
			made += fmt.Sprintf("; %s of the %s where one step can go were %s",
				text.Number(aimed.Swept), text.Count(aimed.Places, "place"), how)
		}
		list = append(list, labelled{"aimed", made})
	}
	if len(r.Bounds) > 0 {
		list = append(list, labelled{"bounds", strings.Join(r.Bounds, "; ")})
	}
	return append(
		list,
		labelled{"faults", faultsStruck(r)},
		labelled{"checked", checkedText(r.Checked, r.Coverage.Commits)},
		labelled{"digest", r.Digest.String()},
	)
}

func faultsStruck(r *sim.Result) string {
	if r.Runs == 0 && r.Aimed.Runs > 0 && len(r.Scenario.Programs) > 0 {
		return "not counted, since the search ended before its seeded runs"
	}
	var struck, missed []string
	for _, f := range faultsOf(r) {
		if n := r.Coverage.Struck(f); n > 0 {
			struck = append(struck, f.String()+" "+text.Number(n))
		} else {
			missed = append(missed, f.String())
		}
	}
	s := "none struck"
	if len(struck) > 0 {
		s = "struck: " + strings.Join(struck, ", ")
	}
	if len(missed) > 0 {
		s += "; never struck: " + strings.Join(missed, ", ")
	}
	// An aimed run's story may well have a fault that is not counted here.
	if len(missed) > 0 && slices.ContainsFunc(r.Broken, func(f sim.Failure) bool { return f.Aimed }) {
		s = "in the seeded runs, " + s
	}
	return s
}

// checkedText does not let a count of invariants pass for evidence where there was no commit to judge.
func checkedText(names []invariants.Name, commits int64) string {
	judgesCommits := slices.Contains(names, invariants.NoLostUpdate) || slices.Contains(names, invariants.NoStaleApply)
	if commits == 0 && judgesCommits {
		return "no commit, since none was attempted; asked for " + invariantsText(names)
	}
	return invariantsText(names)
}

// invariantsText names the invariants only where they are few or unusual.
func invariantsText(names []invariants.Name) string {
	var left []invariants.Name
	for _, n := range invariants.Names() {
		if !slices.Contains(names, n) {
			left = append(left, n)
		}
	}
	switch count := text.Count(len(names), "invariant"); {
	case len(names) == 0:
		return count
	case len(left) == 0:
		return "all " + count
	case len(left) < len(names):
		return count + ", all but " + text.And(left)
	default:
		return count + ": " + text.And(names)
	}
}

// frequency says how often a search met a failure, or nothing if it made one run.
func frequency(r *sim.Result, f *sim.Failure) string {
	if r.Search == sim.Scripted || r.Search == sim.Exhaustive || f.Count == 0 {
		return ""
	}
	if f.Aimed && len(r.Scenario.Programs) > 0 {
		return fmt.Sprintf("Broken in %s of %s, and shrunk to this story.",
			text.Number(f.Count), text.Count(r.Aimed.Runs, "aimed run"))
	}
	if f.Aimed {
		return fmt.Sprintf("No seeded run met it. Broken in %s of %s, and shrunk to this story.",
			text.Number(f.Count), text.Count(r.Aimed.Runs, "aimed run"))
	}
	return fmt.Sprintf(
		"Broken in %s of %s, first in run %s, and shrunk to this story.",
		text.Number(f.Count),
		text.Count(r.Runs, "run"),
		text.Number(f.Run+1),
	)
}

// replayAnswer says what became of a saved failure, or nothing for any other run.
func replayAnswer(r *sim.Replayed) string {
	if r == nil {
		return ""
	}
	what := "The saved failure"
	if f := r.Scenario.Failure; f != nil {
		what += " of " + string(f.Invariant)
	}
	switch r.Answer {
	case sim.StillFails:
		return what + " still fails."
	case sim.FailsDifferently:
		return what + " fails differently: that invariant holds now, but another breaks."
	case sim.NowPasses:
		return strings.TrimSpace(what + " now passes. " + fullStop(r.StoppedBy))
	case sim.NoLongerApplies:
		return what + " no longer applies: its story cannot be played as written, so it shows nothing."
	}
	return ""
}

// fullStop makes a phrase a sentence.
func fullStop(s string) string {
	if s == "" {
		return ""
	}
	// A first word with anything but letters in it is a name, and keeps its case.
	first, _, _ := strings.Cut(s, " ")
	if first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" &&
		!slices.Contains(invariants.Names(), invariants.Name(first)) {
		s = strings.ToUpper(s[:1]) + s[1:]
	}
	if strings.HasSuffix(s, "?") {
		return s
	}
	return strings.TrimSuffix(s, ".") + "."
}
