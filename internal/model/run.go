package model

import (
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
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
	evOwn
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

// Run is the outcome of one run. Its slices are valid until the world's next run.
type Run struct {
	Events int64
	Digest history.Digest
	Ending Ending
	Broken []invariants.Violation
	// History is set if the run was traced.
	History *history.History
	// Err is set if a scenario's command failed. The run then shows nothing.
	Err error
}

// Play makes the run that a source chooses, with the faults of the scenario
// that are in armed. With trace, it keeps the whole history.
func (w *World) Play(source scheduler.Source, armed uint32, trace bool) Run {
	w.reset(source, armed)
	if !trace {
		w.plain, _ = source.(*scheduler.Seeded)
	}
	return w.play(trace)
}

// Tell makes the run that a story describes. Only the story's own faults strike.
func (w *World) Tell(steps []story.Step, trace bool) (Run, *story.Player) {
	player := story.NewPlayer(steps, w.plan.Setup.Actors)
	w.reset(player, player.Armed())
	w.player, w.sites = player, &w.plan.strikes.possible
	for f := range w.budget {
		w.budget[f] = math.MaxInt32
	}
	return w.play(trace), player
}

func (w *World) play(trace bool) (run Run) {
	w.trace, w.keep = trace, trace || len(w.plan.parts.Invariants) > 0
	if w.plan.parts.any() {
		w.guarded(&run)
	} else {
		w.loop(&run)
	}
	if w.collector != nil {
		w.collector.EndRun(w.now())
	}
	run.Digest, run.Broken = w.digest, w.violations()
	if trace {
		run.History = &history.History{Setup: w.setupOfRun(), Events: slices.Clone(w.events)}
	}
	return run
}

func (w *World) loop(run *Run) {
	w.start()
	for {
		if w.player != nil && len(w.parked) > 0 {
			w.direct()
		}
		next, more := w.queue.Next()
		if !more || next > w.busyUntil && w.settled(next) {
			if len(w.parked) == 0 {
				break
			}
			// The story waits for something that will never happen.
			w.player.Abandon(w.parked[0].at)
			w.unpark(0)
			continue
		}
		if next >= endOfTime {
			run.Ending = OutOfTime
			return
		}
		if run.Events++; run.Events > w.plan.maxEvents {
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
		w.dispatch(w.queue.Pop())
	}
	w.settle()
}

// settled reports whether heartbeats and lease timers, which are all that is
// left, have had long enough to change anything.
func (w *World) settled(next time.Duration) bool {
	patience := scheduler.Add(max(w.plan.patience, w.own.linger), w.setBack)
	return w.running == 0 && w.own.linger == 0 || next > scheduler.Add(w.busyUntil, patience)
}

func (w *World) settle() {
	w.e = history.Event{At: w.now(), Kind: history.Settled}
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
	for i := 0; i < len(w.parked); i++ {
		if w.player.Due(w.parked[i].at, met) {
			w.unpark(i)
			i--
		}
	}
}

func (w *World) dispatch(e scheduler.Event) {
	p := &w.workers[e.Actor]
	if w.frozen > 0 && e.Kind <= evStop && w.process(p).frozen {
		w.deferred = append(w.deferred, e)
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
			w.stopRequested(p)
		}
	case evLeaseTimer:
		w.leaseTimer(fence.Key(e.Arg))
	case evApply:
		w.applyLater(messageID(e.Arg))
	case evReplicate:
		w.replicate(messageID(e.Arg))
	case evRelay:
		w.relay(messageID(e.Arg))
	case evLapse:
		w.awaitLapse(p)
	case evThaw:
		w.thaw(p)
	case evRestart:
		w.restart(p)
	case evPoll:
		w.polls++
		w.poll(messageID(e.Arg))
	case evSilence:
		w.silence(p)
	case evOwn:
		w.runOwn(e)
	case evRepair:
		w.process(p).network.Repair(faults.Links(e.Arg))
	}
}
