package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
)

// The kinds of event. Those up to evStop belong to a worker's process, and wait while it is frozen.
const (
	evWake uint8 = iota
	evTimeout
	evReply
	evHeartbeat
	evOwnDeadline
	evStop

	evRequest
	evLeaseTimer
	evApply
	evReplicate
	evRelay
	evLapse
	evThaw
	evRestart
	evRepair
	evPoll
	evSilence
	evUser
	evFailOver
	evQueueLapse
	evMemberRepair

	// These belong to a worker's process too. The number of a kind is part of a fingerprint, so they come last.
	evRenewalTimeout
	evSessionBeat
)

// Ending says why a run stopped.
type Ending uint8

// The endings.
const (
	// Settled: nothing more would happen.
	Settled Ending = iota
	// TooManyEvents and OutOfTime: a limit cut the run off.
	TooManyEvents
	OutOfTime
	// Abandoned: [World.Cancelled] said so.
	Abandoned
	// Endless: a task of the user's was still waiting when it had used up its waits.
	Endless
	// TooManyPolls is TooManyEvents where most were the looks of claimants that poll.
	TooManyPolls
)

// endOfTime leaves room to add any two times without overflow. It is 146 years.
const endOfTime = scheduler.Never / 2

// Record says what is kept of a run, beyond its digest and its violations.
type Record struct {
	// Collector, if set, counts its events.
	Collector *stats.Collector
	// Events keeps those that checkers read, until the world's next run. Details keeps the whole history, for good.
	Events, Details bool
}

// Run is the outcome of one run. Its slices are valid until the world's next run.
type Run struct {
	Events int64
	Digest history.Digest
	Ending Ending
	Broken []invariants.Violation
	// History is set if the Record asked for it.
	History *history.History
	// Err is set if a scenario's command failed. The run then shows nothing.
	Err error
}

// Play makes the run that a source chooses, with those of the scenario's faults that are in armed.
func (w *World) Play(source scheduler.Source, armed uint32, record Record) Run {
	return w.play(source, armed, &w.plan.strikes.listed, record)
}

// Aim is Play for an aimed run, in which a server can also fail between applying a request and answering it.
func (w *World) Aim(source scheduler.Source, armed uint32, record Record) Run {
	return w.play(source, armed, &w.plan.strikes.aimed, record)
}

// Tell makes the run of a story. Only the story's own faults strike, wherever it says and however often.
func (w *World) Tell(player *story.Player, record Record) Run {
	w.player = player
	defer func() { w.player = nil }()
	return w.play(player, player.Armed(), &w.plan.strikes.possible, record)
}

func (w *World) play(source scheduler.Source, armed uint32, sites *placement, record Record) (run Run) {
	w.reset()
	w.Deal(&w.plan.strikes.faults, source, armed, w.player != nil)
	w.sites = sites
	w.collector = record.Collector
	w.trace = record.Details
	w.keep = record.Details || record.Events || len(w.plan.parts.Invariants) > 0
	if w.keep || w.Seeded == nil || w.plan.parts.Any() {
		w.plan.nameAll()
	}
	if w.plan.parts.Any() {
		w.runWithUserCode(&run)
	} else {
		w.loop(&run)
	}
	if w.collector != nil {
		w.collector.EndRun(w.Now())
	}
	run.Digest = w.digest
	run.Broken = w.violations()
	switch {
	case record.Details:
		run.History = &history.History{Setup: w.setupOfRun(), Events: slices.Clone(w.events)}
	case record.Events:
		w.history = history.History{Setup: w.plan.Setup, Events: w.events}
		run.History = &w.history
	}
	return run
}

func (w *World) loop(run *Run) {
	w.start()
	for {
		if w.player != nil && len(w.Parked) > 0 {
			w.direct()
		}
		next, more := w.Next()
		if !more || next > w.BusyUntil() && w.settled(next) {
			if len(w.Parked) == 0 {
				break
			}
			// The story waits for something that will never happen.
			w.player.Abandon(w.Parked[0].At)
			w.Unpark(0)
			continue
		}
		if next >= endOfTime {
			run.Ending = OutOfTime
			return
		}
		run.Events++
		if run.Events > w.plan.maxEvents {
			run.Ending = TooManyEvents
			if w.polls > run.Events/2 {
				run.Ending = TooManyPolls
			}
			return
		}
		if run.Events&0xffff == 0 && w.Cancelled != nil && w.Cancelled() {
			run.Ending = Abandoned
			return
		}
		w.dispatch(w.Pop())
	}
	w.settle()
}

// settled reports whether heartbeats and lease timers, which are all that is
// left, have had long enough to change anything.
func (w *World) settled(next time.Duration) bool {
	patience := scheduler.Add(max(w.plan.settleAfter, w.user.settleAfter), w.setBack)
	return w.running == 0 && w.user.settleAfter == 0 || next > scheduler.Add(w.BusyUntil(), patience)
}

func (w *World) settle() {
	w.e = history.Event{At: w.Now(), Kind: history.Settled}
	w.emit()
}

// direct lets go whatever a story has held for long enough.
func (w *World) direct() {
	met := func(actor int32) story.Milestones {
		if int(actor) >= len(w.workers) {
			return 0
		}
		return w.workers[actor].met
	}
	for i := 0; i < len(w.Parked); i++ {
		if w.player.Due(w.Parked[i].At, met) {
			w.Unpark(i)
			i--
		}
	}
}

func (w *World) dispatch(e scheduler.Event) {
	p := &w.workers[e.Actor]
	if (e.Kind <= evStop || e.Kind >= evRenewalTimeout) && w.IsFrozen(p.process) {
		w.Defer(e)
		return
	}
	switch e.Kind {
	case evRequest:
		w.arrive(messageID(e.Arg))
	case evReply:
		w.receive(p, messageID(e.Arg))
	case evWake:
		if e.Arg == p.epoch {
			w.advance(p)
		}
	case evTimeout:
		if e.Arg == p.epoch {
			w.timeOut(p)
		}
	case evHeartbeat:
		w.heartbeat(p, fence.GrantID(e.Arg))
	case evOwnDeadline:
		w.watchDeadline(p, fence.GrantID(e.Arg))
	case evStop:
		if e.Arg == p.epoch {
			w.note(history.StopRequested, p)
			w.plan.onStop(w, p)
		}
	case evLeaseTimer:
		w.leaseTimer(fence.Key(e.Arg))
	case evApply:
		w.plan.targets[w.messages[e.Arg].target].apply(w, messageID(e.Arg))
	case evReplicate:
		w.replicate(messageID(e.Arg))
	case evRelay:
		w.send(messageID(e.Arg))
	case evLapse:
		w.awaitLapse(p)
	case evThaw:
		w.Thaw(p.process, func() { w.advance(p) })
	case evRestart:
		w.restart(p)
	case evPoll:
		w.polls++
		w.poll(messageID(e.Arg))
	case evSilence:
		w.silence(p)
	case evUser:
		w.runUserEvent(e)
	case evRepair:
		w.Repair(w.cutOf(p, faults.Links(e.Arg)))
	case evFailOver:
		w.plan.coordination.failOver(w)
	case evQueueLapse:
		w.lapseInQueue(p, e.Arg)
	case evMemberRepair:
		w.memberOf(p.id).cuts--
	case evRenewalTimeout:
		w.renewalTimedOut(p, fence.GrantID(e.Arg))
	case evSessionBeat:
		w.sessionBeat(p, messageID(e.Arg))
	}
}

// WhyCutOff completes a sentence about a run that did not settle, such as "the run ...". It is "" for any other.
func (p *Plan) WhyCutOff(ending Ending) string {
	if ending == Settled {
		return ""
	}
	events := text.Count(p.maxEvents, "event")
	switch ending {
	case OutOfTime:
		return "ran out of virtual time, which ends after 146 years; shorten the lease or the work"
	case Endless:
		return "was cut off with a task still waiting; look for an endless wait or retry"
	case TooManyEvents:
		return fmt.Sprintf("did not end within %s; look for a very short period or an endless retry", events)
	case TooManyPolls:
		return fmt.Sprintf(
			"did not end within %s, most of them polls: %s has no queue, so each of %s asks every %s "+
				"while it waits; use fewer workers or tasks, or more resources",
			events,
			p.Scenario.Coordinator.System,
			text.Count(p.Scenario.Workers, "worker"),
			text.Duration(p.traits.PollEvery),
		)
	}
	return ""
}
