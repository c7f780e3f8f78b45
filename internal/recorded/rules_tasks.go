package recorded

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// untraced says that a line which matters, in any batch, cannot be put with its task, or is empty.
func (w *world) untraced(matters func(*event) bool) string {
	i := slices.IndexFunc(w.anonymous, matters)
	if i < 0 {
		return ""
	}
	return lacks(w.anonymous[i], `"intent" to say which task it belongs to`)
}

// steadyTask believes the checker about a task whose events that matter are surely in order.
func (w *world) steadyTask(matters func(*event) bool) func(*event) string {
	task := lanes(w, byIntent, matters)
	return func(e *event) string { return task(e).unsteady() }
}

// oneTarget shows the checker a task's writes as one step, since a log does not
// say how many steps a task has.
func oneTarget(e *event, out *history.Event, _ *monitor.Facts) bool {
	out.Target = 0
	return e.Kind != history.Refused
}

// settling says which event could have come after the system was said to have settled.
func (w *world) settling(settled *event) string {
	const notLast = "The %q at %s is not surely the last event: see %s."
	for _, e := range w.events {
		if e.Kind != history.Settled && !e.derived && !sure(e, settled) {
			return fmt.Sprintf(notLast, settled.Kind, settled.Place, e.Place)
		}
	}
	if w.partial && w.lastActivity.At-w.origin() > settled.At {
		return fmt.Sprintf(notLast, settled.Kind, settled.Place, w.lastActivity.Place)
	}
	return ""
}

// once remembers the first answer, for a question that costs a pass over the history.
func once(question func(*event) string) func(*event) string {
	var answer *string
	return func(e *event) string {
		if answer == nil {
			answer = new(question(e))
		}
		return *answer
	}
}

func honestOutcome(w *world) ([]part, string) {
	finished := lanes(w, byIntent, kinds(history.Finished))
	commits := lanes(w, byIntent, isCommit)
	stale := lanes(w, byIntent, func(e *event) bool { return e.Kind == history.Refused && e.Refusal.Stale() })
	undone := lanes(w, byIntent, func(e *event) bool { return e.Flags&history.Compensating != 0 })
	byActor := lanes(w, func(e *event) string { return e.Actor }, func(e *event) bool { return e.Actor != "" })
	byTask := lanes(w, byIntent, func(*event) bool { return true })
	steady := w.steadyTask(func(e *event) bool {
		return isCommit(e) || e.Kind == history.Finished || e.Kind == history.Died
	})
	steadyTold := w.steadyTask(kinds(history.Finished, history.Told, history.Entered))
	inOrder := func(e *event) string {
		if e.Kind == history.Finished && e.Outcome == history.OutcomeUnknown {
			return ""
		}
		return cmp.Or(steady(e), steadyTold(e))
	}
	untraced := w.untraced(func(e *event) bool { return isCommit(e) || e.Kind == history.Told })
	outcomes := part{
		noun: "outcome", subject: kinds(history.Finished), view: oneTarget,
		lack: func(e *event) string {
			switch {
			case e.Outcome == history.OutcomeUnknown:
				return ""
			case e.Intent == "":
				return lacks(e, `"intent" to say which task it belongs to`)
			case !w.recordsCommits():
				return w.unrecorded(history.Wrote)
			case e.Outcome == history.OutcomeConflict && len(stale(e).events) > 0:
				return cmp.Or(untraced, w.unrecorded(history.Told))
			case len(commits(e).events) == 0:
				return untraced
			}
			return ""
		},
		doubtViolation: func(e *event) string {
			landed := len(commits(e).events) > 0
			if e.Outcome != history.OutcomeCommitted && landed && len(undone(e).events) == 0 &&
				len(finished(e).events) == 1 {
				return "" // a denial is false whether the write lands before it or after
			}
			if !landed && byActor(e).previous(e) == nil && byTask(e).previous(e) == nil {
				return "Its write may have landed before the history began."
			}
			return inOrder(e)
		},
		doubtPass: inOrder,
	}
	late := part{
		noun: "late write", view: oneTarget,
		subject: func(e *event) bool { return isCommit(e) && e.Intent != "" && finished(e).previous(e) != nil },
		doubtViolation: func(e *event) string {
			return either(len(undone(e).events) == 0 && len(finished(e).events) == 1, "", steady(e))
		},
	}
	return append(
		[]part{outcomes, late},
		honestRefusals(w)...), "No task's outcome and no reason for a refusal is recorded."
}

func noPartialEffect(w *world) ([]part, string) {
	commits := lanes(w, byIntent, isCommit)
	untraced := w.untraced(func(e *event) bool { return isCommit(e) || e.Kind == history.Effect })
	effects := lanes(w, byIntent, kinds(history.Effect))
	settled := w.first(kinds(history.Settled))
	if !w.system.records[history.Effect] {
		settled = nil
	}
	outside := part{
		noun: "effect", subject: kinds(history.Effect),
		lack: func(e *event) string {
			if e.Intent != "" &&
				(settled != nil || len(commits(e).events) > 0 && !slices.ContainsFunc(commits(e).events, compensating)) {
				return ""
			}
			return cmp.Or(
				untraced,
				fmt.Sprintf(
					`No write in effect goes with the effect at %s, and no "settled" line says that none can still land.`,
					e.Place,
				),
			)
		},
	}
	settling := once(w.settling)
	end := part{
		noun: endState, subject: func(e *event) bool { return e == settled }, view: oneTarget,
		lack: func(*event) string {
			return cmp.Or(untraced, either(w.recordsCommits(), "", w.unrecorded(history.Wrote)))
		},
		doubtViolation: func(e *event) string {
			if undone := w.first(func(x *event) bool {
				return compensating(x) && len(effects(x).events) > 0 && commits(x).unsteady() != ""
			}); undone != nil {
				return commits(undone).unsteady()
			}
			return settling(e)
		},
		doubtPass: settling,
	}
	workflows := part{
		noun: "workflow",
		subject: func(e *event) bool {
			return e.Kind == history.LedgerOpened ||
				isCommit(e) && e.Intent != "" && commits(e).events[0].record != e.record
		},
		lack: func(e *event) string {
			return fmt.Sprintf(
				"The task at %s has several steps, and a real system's lines do not say how many would make it whole.",
				e.Place,
			)
		},
	}
	return []part{unchangedByRefusal(w), outside, end, workflows}, "No refusal, outside effect or workflow is recorded."
}

func compensating(e *event) bool { return e.Flags&history.Compensating != 0 }

func entered(state history.State) func(*event) bool {
	return func(e *event) bool { return e.Kind == history.Entered && e.State == state }
}

func boundedRetry(w *world) ([]part, string) {
	matters := func(e *event) bool {
		return e.Kind == history.Entered || e.Kind == history.Told || e.Kind == history.Died && e.Intent != "" ||
			e.Kind == history.Read && e.Flags&history.Verifying == 0
	}
	untraced := w.untraced(matters)
	steady := w.steadyTask(matters)
	commits := lanes(w, byIntent, entered(history.Committing))
	proposals := lanes(w, byIntent, entered(history.Proposed))
	retry := func(e *event) bool {
		return either(e.State == history.Committing, commits, proposals)(e).previous(e) != nil
	}
	return []part{{
		noun:    "attempt",
		subject: func(e *event) bool { return entered(history.Committing)(e) || entered(history.Proposed)(e) },
		lack:    func(*event) string { return untraced },
		doubtViolation: func(e *event) string {
			if e.State == history.Committing {
				return cmp.Or(w.unrecorded(history.Read), steady(e))
			}
			return steady(e)
		},
		doubtPass: func(e *event) string {
			switch {
			case !retry(e):
				return ""
			case w.system.retryBudget == 0:
				return fmt.Sprintf(`The task at %s was retried, and no header gives a "retry_budget".`, e.Place)
			}
			return cmp.Or(w.unrecorded(history.Told), steady(e))
		},
	}}, `No "entered" line records a worker's attempts.`
}

// unfinished says that a task is still under way when the history ends, or is empty.
func (w *world) unfinished() func(*event) string {
	ended := lanes(w, byIntent, kinds(history.Finished))
	lives := lanes(w, func(e *event) string { return e.Actor }, kinds(history.Died, history.Restarted))
	settled := w.first(kinds(history.Settled)) != nil
	assigned := lanes(w, byIntent, kinds(history.Assigned))
	return func(e *event) string {
		life := lives(e).events
		switch {
		case len(ended(e).events) > 0:
			return ""
		case len(life) > 0 && life[len(life)-1].Kind == history.Died:
			return lives(e).unsteady()
		case settled && len(assigned(e).events) > 0:
			return cmp.Or(w.unrecorded(history.Finished), lives(e).unsteady())
		}
		return fmt.Sprintf(
			`The task at %s has not finished when the history ends; only its "assigned" line and a last "settled" line would show that it never does.`,
			e.Place,
		)
	}
}

// atTheEnd is the part that judges the "settled" line, for the tasks that have an event of one sort.
func (w *world) atTheEnd(sort func(*event) bool) part {
	open := w.unfinished()
	settling := once(w.settling)
	untraced := w.untraced(func(e *event) bool { return sort(e) || e.Kind == history.Finished })
	some := w.first(sort) != nil
	return part{
		noun: endState, subject: func(e *event) bool { return some && e.Kind == history.Settled },
		lack: once(func(*event) string {
			if e := w.first(func(e *event) bool { return sort(e) && open(e) != "" }); e != nil {
				return cmp.Or(untraced, open(e))
			}
			return untraced
		}),
		doubtViolation: settling, doubtPass: settling,
	}
}

func staleOwnerStops(w *world) ([]part, string) {
	told := entered(history.StaleOwner)
	matters := func(e *event) bool {
		return told(e) || entered(history.Committing)(e) || e.Kind == history.Died && e.Intent != ""
	}
	untraced := w.untraced(matters)
	steady := w.steadyTask(func(e *event) bool { return matters(e) || e.Kind == history.Told && e.Refusal.Stale() })
	open := w.unfinished()
	stale := lanes(w, byIntent, told)
	known := func(e *event) string {
		if e.grant == nil || e.grantUncertain || e.grantAmbiguous {
			return cmp.Or(untraced, whichGrant(e))
		}
		return untraced
	}
	return []part{
		{
			noun:      "stale owner",
			subject:   told,
			lack:      func(e *event) string { return cmp.Or(known(e), open(e)) },
			doubtPass: steady,
		},
		{
			noun: "commit", lack: known, doubtViolation: steady, doubtPass: steady,
			subject: func(e *event) bool { return entered(history.Committing)(e) && len(stale(e).events) > 0 },
		},
		w.atTheEnd(told),
	}, `No "entered" line records that a worker learned that it is stale.`
}

func progress(w *world) ([]part, string) {
	open := w.unfinished()
	untraced := w.untraced(kinds(history.Assigned, history.Finished))
	return []part{
		{noun: "task", subject: kinds(history.Assigned), lack: func(e *event) string { return cmp.Or(untraced, open(e)) }},
		w.atTheEnd(kinds(history.Assigned)),
	}, `No "assigned" line records a task.`
}
