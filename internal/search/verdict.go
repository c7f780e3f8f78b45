package search

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// Judge gives a result its verdict, with the doubts and notes that follow from its counts. It can be called again.
func Judge(r *results.Result) {
	r.Checked = withGuarded(r.Checked, r.Coverage)
	sortBroken(r)
	t := tally{Result: results.Result{Doubts: r.Doubts}}
	t.addDoubts(countedDoubts(r)...)
	r.Doubts = t.Doubts
	if note := FewCommits(r); note != "" && !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
	r.Reasons = reasons(r)
	switch {
	case len(r.Broken) > 0:
		r.Verdict = results.Broken
		r.Reasons = nil
	case len(r.Reasons) > 0:
		r.Verdict = results.Inconclusive
	default:
		r.Verdict = results.Holds
	}
}

// reasons words the doubts that stand in the way of "holds".
func reasons(r *results.Result) (list []string) {
	// What one shard misses, another may reach: Merge judges the whole.
	ofTheWhole := []results.Cause{results.NeverStruck, results.NeverEvaluated, results.NeverSeen, results.RarelyMet}
	for _, d := range r.Doubts {
		if r.Shard.Count <= 1 || !isSeeded(r) || !slices.Contains(ofTheWhole, d.Cause) {
			list = append(list, d.Text)
		}
	}
	return list
}

// withGuarded adds exclusive-work, after the other built-in invariants, if guarded work has turned it on.
func withGuarded(checked []invariants.Name, c stats.Coverage) []invariants.Name {
	if c.Guarded == 0 || slices.Contains(checked, invariants.ExclusiveWork) {
		return checked
	}
	at := 0
	for at < len(checked) && slices.Contains(invariants.Names(), checked[at]) {
		at++
	}
	return slices.Insert(slices.Clone(checked), at, invariants.ExclusiveWork)
}

func sortBroken(r *results.Result) {
	slices.SortFunc(r.Broken, func(a, b results.Failure) int {
		return slices.Index(r.Checked, a.Invariant) - slices.Index(r.Checked, b.Invariant)
	})
}

// countedDoubts lists what a result's counts show to have been left out.
func countedDoubts(r *results.Result) (doubts []results.Doubt) {
	if r.Interrupted {
		return []results.Doubt{{Cause: results.Incomplete, About: "interrupted", Text: "the search was interrupted"}}
	}
	if r.Search == results.Exhaustive && !r.Complete {
		return nil
	}
	if isSeeded(r) && r.Runs == 0 && len(r.Scenario.Programs) > 0 && len(r.Broken)+len(r.Doubts) > 0 {
		return nil // it has stopped for one of those, before the runs that are counted
	}
	doubts = nothingJudged(r)
	if isSeeded(r) {
		for _, f := range r.Faults {
			doubts = append(doubts, neverStruck(r, f)...)
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(r.Coverage.Evaluated)) {
		if r.Coverage.Evaluated[rule] == 0 && r.Search != results.Scripted && failureOf(r, rule) == nil {
			doubts = append(doubts, neverEvaluated(r, rule))
		}
	}
	tookGrant := r.Coverage.Seen[spec.Sight(history.Claimed.String())] > 0
	if r.Scenario.Coordinator.Failover == spec.Lossy && hasOwnCode(r) && r.Coverage.Struck(history.Failover) > 0 &&
		!tookGrant {
		doubts = append(doubts, results.Doubt{Cause: results.NeverSeen, About: "coordinator.failover", Text: "" +
			"coordinator.failover is lossy, but only the built-in coordinator forgets, and your code took no grant from it; " +
			"make it durable, and have your own services lose their state in OnFailover"})
	}
	for _, sight := range r.Scenario.Expect.Sees {
		if r.Coverage.Seen[sight] == 0 {
			doubts = append(doubts, results.Doubt{Cause: results.NeverSeen, About: string(sight), Text: fmt.Sprintf(
				"the search was vacuous: expect.sees requires %s, which never happened", sight)})
		}
	}
	return doubts
}

func neverEvaluated(r *results.Result, rule invariants.Name) results.Doubt {
	doubt := results.Doubt{Cause: results.NeverEvaluated, About: string(rule), Text: fmt.Sprintf(
		"your invariant %s was never evaluated; call its Require wherever it must hold, also when it does", rule)}
	if rule == invariants.ExclusiveWork {
		doubt.Text = "no guarded work took any simulated time, so none could overlap; " +
			"put a sleep or a call inside it, for as long as the real work takes"
	}
	if slices.Contains(r.Scenario.Promises.Invariants(), rule) {
		doubt.Text = fmt.Sprintf("nothing happened that %s could judge; check that the scenario names your locks, and your "+
			"records or printed lines, or remove that promise", rule)
	}
	return doubt
}

func hasOwnCode(r *results.Result) bool { return slices.Contains(r.Checked, results.NoPanic) }

const noCommit = "no commit was attempted, so there was nothing to check"

func nothingJudged(r *results.Result) []results.Doubt {
	c := &r.Coverage
	doubt := results.Doubt{Cause: results.NothingJudged}
	switch {
	case r.Scenario.Failure != nil:
		return nil
	case len(r.Scenario.Programs) > 0 && c.Accepted+c.OwnCalls+c.Guarded == 0:
		doubt.Text = "no write landed on a record, and the programs had no effect and no guarded work, so there was nothing to check"
	case c.Idle():
		doubt.Text = noCommit
		if hasOwnCode(r) && len(r.Scenario.Commands()) == 0 {
			doubt.Text += "; a protocol of your own is judged by its writes, by its work inside Guarded, " +
				"or by an invariant of your own over its calls"
		}
	// A script may well be the story of a write that is refused.
	case c.Accepted == 0 && c.OwnCalls == 0 && c.Guarded == 0 && r.Search != results.Scripted:
		doubt.Text = "every commit was refused, so no write was shown to be safe; " +
			"check that a task can finish within its lease"
	default:
		return nil
	}
	return []results.Doubt{doubt}
}

// CannotStrike is the doubt about a fault that lacks something.
func CannotStrike(f history.Fault, needs string) results.Doubt {
	text := fmt.Sprintf("%s is listed but cannot strike: it needs %s", f, needs)
	return results.Doubt{Cause: results.CannotStrike, About: f.String(), Text: text}
}

// neverStruck is empty if the fault has struck, or is known to be unable to.
func neverStruck(r *results.Result, f history.Fault) []results.Doubt {
	if r.Coverage.Struck(f) > 0 || hasDoubt(r.Doubts, results.CannotStrike, f.String()) {
		return nil
	}
	way := "raise its rate or budget, or make more runs"
	if calls := faultplan.Settings(r.Scenario.Faults, f).Calls; len(calls) > 0 {
		way = fmt.Sprintf("check that your code makes the calls %q, or raise its rate", calls)
	}
	return []results.Doubt{
		{Cause: results.NeverStruck, About: f.String(), Text: f.String() + " is listed but never struck; " + way},
	}
}

// doubtMeetings is for a search that has made no aimed runs, which bring workers together.
func (j *job) doubtMeetings(t *tally) {
	if subject, ok := j.subject.(Scalable); ok && subject.IsSparse() && t.Search == results.Random {
		t.addDoubts(rarelyMet(&t.Result)...)
	}
}

func rarelyMet(r *results.Result) []results.Doubt {
	const enoughRuns, enoughShare = 500, 10
	if r.Coverage.Meetings >= enoughRuns || r.Coverage.Meetings*enoughShare >= r.Runs {
		return nil
	}
	return []results.Doubt{{Cause: results.RarelyMet, Text: fmt.Sprintf(
		"two workers had tasks on one resource in only %s of %s; use fewer resources, or the default search, "+
			"which brings them together", text.Number(r.Coverage.Meetings), text.Count(r.Runs, "run"))}}
}
