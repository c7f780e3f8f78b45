package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

var questions = []struct {
	name, asks string
	answer     func(*searches) Finding
}{
	{"named-resource", "Does each resource have one identity, and stated invariants?", namedResource},
	{"partitioned", "Is the work divided, where it can be, so that owners do not compete?", partitioned},
	{"contract", "Does the contract suit how often writers collide, and what a collision costs?", contractFits},
	{"atomic-check", "Does the target check the version or token in the same step as the write?", atomicCheck},
	{"former-owner", "Is a worker that has lost its grant unable to commit, however long it runs on?", formerOwner},
	{"slow-calls", "Do slow calls stay outside the section that integrity depends on?", slowCalls},
	{"reread", "After a conflict, does a worker read and plan again before it retries?", reread},
	{"partial-effects", "Is work that reached only some of its targets recorded, and then settled?", partialEffects},
	{"every-path", "Does every way of writing use the same names and the same tokens?", everyPath},
	{"races-tested", "Does the scenario test delay, reorder, lease-expiry, crash, failover and alias?", racesTested},
	{"visible", "Can an operator find the owner, the version read and the reason for a refusal?", visible},
	{"evidence", "Can each accepted write be traced to its writer and the state that it replaced?", traceable},
}

// safety lists the invariants that say that two writers have collided.
var safety = []invariants.Name{
	invariants.SingleWriter,
	invariants.NoLostUpdate,
	invariants.NoStaleApply,
	invariants.OneCommitPerVersion,
	invariants.TokenOrder,
}

func accepted(s stats.Slice) int64 { return s.Accepted }
func refused(s stats.Slice) int64  { return s.Refused }

// splitByAlias is a no if a collision takes an alias, and no other fault.
func (all *searches) splitByAlias() (Finding, bool) {
	isAlias := func(e history.Event) bool { return e.Kind == history.Struck && e.Fault == history.Alias }
	for _, name := range safety {
		if f := all.aliased.first(name); f != nil && slices.ContainsFunc(f.History.Events, isAlias) {
			return refutedBy(f, all.aliased), true
		}
	}
	return Finding{}, false
}

func namedResource(all *searches) Finding {
	if no, ok := all.splitByAlias(); ok {
		return no
	}
	s := all.aliased
	switch {
	case s == nil || s.gap() == "" && s.Coverage.Struck(history.Alias) == 0:
		return open("No worker used a second name for a resource. If your resources have any, list them under aliases.")
	case s.first(safety...) != nil:
		return open("Writers collide even under one name, so the runs cannot show what a second name does.")
	}
	return shownBy(
		s,
		fmt.Sprintf(
			"With no other fault, workers used another name for a resource %s, and that made no writers collide. %s are checked.",
			text.Count(s.Coverage.Struck(history.Alias), "time"),
			text.Count(len(s.Checked), "invariant"),
		),
	)
}

// contention describes how often writers got in each other's way.
func (s *search) contention() string {
	var longestMS int64
	for _, m := range s.Metrics {
		longestMS = max(longestMS, m.LockWait.MaxMS, m.QueueAge.MaxMS)
	}
	said := fmt.Sprintf("%s of %s were refused", text.Number(s.total(refused)), text.Count(s.Coverage.Commits, "commit"))
	if longestMS > 0 {
		said += ", and the longest wait for a turn was " + text.About(time.Duration(longestMS)*time.Millisecond)
	}
	return said + "."
}

func partitioned(all *searches) Finding {
	if all.written.Scenario.Contract != spec.Partitioned {
		return open("Only you know whether the work could be divided. Under every fault, " + all.harsh.contention())
	}
	if no, ok := all.splitByAlias(); ok {
		return no
	}
	return all.decide(
		[]invariants.Name{invariants.NoLostUpdate},
		all.harsh.total(accepted),
		"Writes by the owners of partitions",
		"No write was accepted.",
	)
}

func contractFits(all *searches) Finding {
	if no, ok := all.refuted(invariants.SingleWriter, invariants.NoLostUpdate, invariants.MergePreserves, invariants.ResourceRule, invariants.AtMostOnce, invariants.Progress, invariants.ExclusiveWork); ok {
		return no
	}
	return open(
		"No run refuted it, but only you know what a wait or a refusal costs. Under every fault, " + all.harsh.contention(),
	)
}

func atomicCheck(all *searches) Finding {
	// A target answers for what it checks: a version promises nothing about tokens, nor a token about repeats.
	var names []invariants.Name
	for _, t := range all.written.Scenario.Targets {
		fences := t.Has(spec.CheckGeneration) || t.Has(spec.CheckOwner) || t.Fence == spec.OwnFence
		tokens := fences || t.Has(spec.CheckHighestToken)
		if t.Has(spec.CheckVersion) || !tokens {
			names = append(names, invariants.OneCommitPerVersion, invariants.NoLostUpdate)
		}
		if tokens {
			names = append(names, invariants.TokenOrder)
		}
		// These checks refuse every stale write, if nothing comes between them and the write.
		if fences || t.FencedReads {
			names = append(names, invariants.NoStaleApply)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	f := all.decide(
		names,
		all.harsh.total(refused),
		"Commits that the target refused",
		"The target never refused a commit, so no check of its own was seen at work.",
	)
	misleads := func(e history.Event) bool {
		return e.Kind == history.Forgotten ||
			e.Kind == history.Granted && int(e.Key) >= len(f.Failure.History.Setup.Resources)
	}
	if f.Failure != nil &&
		slices.Contains([]invariants.Name{invariants.TokenOrder, invariants.NoStaleApply}, f.Failure.Invariant) &&
		slices.ContainsFunc(f.Failure.History.Events, misleads) {
		return open(
			"The coordinator gives out tokens that repeat or cannot be compared, so the runs cannot show what the target's check is worth.",
		)
	}
	return f
}

func formerOwner(all *searches) Finding {
	untried := "No former owner was seen to try a commit."
	if all.harsh.total(func(s stats.Slice) int64 { return s.Grants }) == 0 {
		untried = "No grant was made, so there was no owner to replace."
	}
	return all.decide([]invariants.Name{invariants.NoStaleApply, invariants.TokenOrder, invariants.StaleOwnerStops},
		all.harsh.Coverage.Seen[spec.StaleWriteRefused], "Former owners' writes that were refused", untried)
}

func slowCalls(all *searches) Finding {
	if f := all.written.first(invariants.BoundedHold); f != nil {
		return refutedBy(f, all.written)
	}
	s := all.slow
	if s == nil {
		return open("The calls of this scenario cannot be made slower.")
	}
	if f := s.first(append([]invariants.Name{invariants.BoundedHold}, safety...)...); f != nil {
		if f.Invariant != invariants.BoundedHold && all.calm.first(safety...) != nil {
			return open("Writers collide even when calls are quick, so the runs cannot show what a slow one does.")
		}
		return refutedBy(f, s)
	}
	held := fmt.Sprintf(
		"With calls of up to %s, no two writers collided in %s",
		text.Duration(all.slowCall),
		text.Count(s.Runs, "run"),
	)
	switch s.Scenario.Contract {
	case spec.Lock, spec.Queued:
		return open(held + ", but under this contract every other task waits for the call: " + s.contention())
	case spec.Transactional:
		held += ", and no transaction stayed open past " + text.Duration(s.Scenario.Transaction.MaxHold)
	}
	return shownBy(s, held+".")
}

func reread(all *searches) Finding {
	return all.decide(
		[]invariants.Name{invariants.BoundedRetry},
		all.harsh.total(refused),
		"Commits that were refused",
		"No commit was refused, so no worker had a conflict to answer.",
	)
}

func partialEffects(all *searches) Finding {
	s := &all.written.Scenario
	names := []invariants.Name{invariants.NoPartialEffect}
	if s.Effects.Send != spec.NoEffects {
		return all.decide(
			append(names, invariants.AtMostOnce),
			all.harsh.total(accepted),
			"Commits with an outside effect",
			"No write was accepted.",
		)
	}
	if len(s.Targets) > 1 {
		return all.decide(
			names,
			all.harsh.Coverage.Seen[spec.Sight(history.ReconciliationRequired.String())],
			"Tasks that needed reconciling",
			"No task was left half done.",
		)
	}
	return all.decide(
		names,
		0,
		"",
		"The scenario writes one target and has no outside effect. If your tasks do more, describe it under targets or effects.",
	)
}

func everyPath(all *searches) Finding {
	if no, ok := all.splitByAlias(); ok {
		return no
	}
	for _, name := range safety {
		for _, alone := range all.uniform {
			if no, ok := all.refuted(name); ok && alone != nil && alone.gap() == "" && alone.first(name) == nil {
				no.Evidence += fmt.Sprintf(" It holds %s.", alone.changed)
				return no
			}
		}
	}
	s := &all.written.Scenario
	switch ways := waysToWrite(s); {
	case ways == 1 && s.Targets[0].Guard != spec.Adapter:
		return open(
			"The scenario has one way of writing. Describe any others, such as an old release or a second store, under groups or targets.",
		)
	case all.harsh.first(safety...) != nil:
		return open("Writers collide even when they all write alike, so the runs cannot show what the differences do.")
	default:
		return shownBy(
			all.harsh,
			fmt.Sprintf(
				"No two writers collided in %s under every fault, with %s of writing.",
				text.Count(all.harsh.Runs, "run"),
				text.Count(ways, "way"),
			),
		)
	}
}

var races = []history.Fault{
	history.Delay,
	history.Reorder,
	history.LeaseExpiry,
	history.Crash,
	history.Failover,
	history.Alias,
}

func racesTested(all *searches) Finding {
	s := &all.written.Scenario
	var struck, missing, missed, moot []string
	for _, f := range races {
		n := all.written.Coverage.Struck(f)
		switch {
		case n > 0:
			struck = append(struck, fmt.Sprintf("%s %s", f, text.Count(n, "time")))
		case !slices.Contains(all.harsh.Faults, f), f == history.Reorder && s.Workers*s.TasksAtOnce == 1:
			moot = append(moot, f.String())
		case s.Script != nil || !slices.Contains(all.written.Faults, f):
			missing = append(missing, f.String())
		default:
			missed = append(missed, f.String())
		}
	}
	switch {
	case len(missing) > 0 && s.Script != nil:
		return Finding{
			Answer:   No,
			Evidence: "The script tells one run, without " + text.And(missing) + ". Remove it to search them all.",
		}
	case len(missing) > 0:
		return Finding{
			Answer:   No,
			Evidence: "The scenario leaves out " + text.And(missing) + ". List them under faults, or use faults: all.",
		}
	case len(missed) > 0:
		return open("No run met " + text.And(missed) + ". Raise the rate or the budget, or make more runs.")
	}
	evidence := fmt.Sprintf("In %s these struck: %s.", text.Count(all.written.Runs, "run"), strings.Join(struck, ", "))
	if len(moot) > 0 {
		evidence += " The design as described has no place for " + text.And(moot) + "."
	}
	return shownBy(all.written, evidence)
}

func visible(all *searches) Finding {
	if no, ok := all.refuted(invariants.HonestOutcome); ok {
		return no
	}
	evidence := "No status or refusal contradicted the target, but your logs and screens are not simulated."
	if n := all.harsh.total(func(s stats.Slice) int64 { return s.NeedlessConflicts }); n > 0 {
		evidence += fmt.Sprintf(
			" Of the version conflicts, %s came from a change of owner and not from a write.",
			text.Number(n),
		)
	}
	return open(evidence)
}

func traceable(all *searches) Finding {
	return all.decide(
		[]invariants.Name{invariants.Evidence},
		all.harsh.total(accepted),
		"Accepted writes, each with its envelope",
		"No write was accepted.",
	)
}
