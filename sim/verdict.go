package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// judge settles the verdict, and adds the reasons why a search that broke
// nothing may not have shown anything. They stay only if the verdict needs them.
func (r *Result) judge() {
	r.Checked = withGuarded(r.Checked, r.Coverage)
	r.sortBroken()
	r.Reasons = r.doubts()
	switch {
	case len(r.Broken) > 0:
		r.Verdict, r.Reasons = Broken, nil
	case len(r.Reasons) > 0:
		r.Verdict = Inconclusive
	default:
		r.Verdict = Holds
	}
}

// withGuarded adds exclusive-work, after the other built-in invariants, if a call of Guarded has turned it on.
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

func (r *Result) sortBroken() {
	slices.SortFunc(r.Broken, func(a, b Failure) int {
		return slices.Index(r.Checked, a.Invariant) - slices.Index(r.Checked, b.Invariant)
	})
}

// failure is the first failure of an invariant, or nil if it has held.
func (r *Result) failure(name invariants.Name) *Failure {
	if i := slices.IndexFunc(r.Broken, func(f Failure) bool { return f.Invariant == name }); i >= 0 {
		return &r.Broken[i]
	}
	return nil
}

// doubts lists what the search has left unshown.
func (r *Result) doubts() []string {
	doubts := slices.Clone(r.Reasons)
	if r.Interrupted {
		return append(doubts, "the search was interrupted")
	}
	if r.Search == Exhaustive && !r.Complete {
		return doubts
	}
	ownCode := slices.Contains(r.Checked, NoPanic)
	if r.Coverage.Idle() && r.Scenario.Failure == nil {
		if doubts = append(doubts, noCommit); ownCode && len(r.Scenario.Commands()) == 0 {
			doubts = append(doubts, "a protocol of your own is judged by its writes, by its work inside Guarded, or by an invariant of your own over its calls")
		}
	}
	if r.Shard.Count > 1 && r.Search != Scripted {
		return doubts // what one shard misses, another may reach: Merge judges the whole
	}
	for _, f := range r.Faults {
		told := slices.ContainsFunc(doubts, func(d string) bool { return strings.HasPrefix(d, f.String()+" is listed") })
		if r.Coverage.Struck(f) == 0 && r.Search != Scripted && r.Search != Exhaustive && !told {
			doubts = append(doubts, r.neverStruck(f))
		}
	}
	if ownCode && r.Scenario.Coordinator.Failover == spec.Lossy && r.Coverage.Struck(history.Failover) > 0 && r.Coverage.Seen[spec.Sight(history.Claimed.String())] == 0 {
		doubts = append(doubts, "coordinator.failover is lossy, but only the built-in coordinator forgets, and your code took no grant from it; "+
			"make it durable, and have your own services lose their state in OnFailover")
	}
	for _, sight := range r.Scenario.Expect.Sees {
		if r.Coverage.Seen[sight] == 0 {
			doubts = append(doubts, fmt.Sprintf("the search was vacuous: expect.sees requires %s, which never happened", sight))
		}
	}
	return doubts
}

const noCommit = "no commit was attempted, so there was nothing to check"

func (r *Result) neverStruck(f history.Fault) string {
	for _, tuned := range r.Scenario.Faults {
		if tuned.Name == f && len(tuned.Calls) > 0 {
			return fmt.Sprintf("%s is listed but never struck; check that your code makes the calls %q, or raise its rate", f, tuned.Calls)
		}
	}
	return fmt.Sprintf("%s is listed but never struck; raise its rate or budget, or make more runs", f)
}

func cutOff(plan *model.Plan, ending model.Ending) string {
	switch ending {
	case model.OutOfTime:
		return "ran out of virtual time, which ends after 146 years; shorten the lease or the work"
	case model.Endless:
		return "was cut off with a task still waiting; look for an endless wait or retry"
	}
	return fmt.Sprintf("did not end within %s; look for a very short period or an endless retry", text.Count(plan.MaxEvents(), "event"))
}
