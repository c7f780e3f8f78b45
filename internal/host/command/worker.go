package command

import (
	"regexp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// maxCalls stops a task that loops through calls which take no virtual time,
// where none of the simulator's own limits would.
const maxCalls = 20_000

// task is one start of a task in the worker's process.
type task struct {
	*run
	pilot *model.Coroutine
	id    int
	// waiting is set while the process expects the result of a call.
	waiting bool
}

func (r *run) Work(pilot *model.Coroutine) history.Outcome {
	if r.worker == nil {
		s := &r.plan.Scenario
		b := begin{Attempts: s.Retry.Attempts, Backoff: new(seconds(s.Retry.Backoff))}
		for _, t := range s.Targets {
			b.Targets = append(b.Targets, t.Name)
		}
		r.worker = r.borrow(workerRole, &s.Worker, b)
	}
	r.tasks++
	t := task{run: r, pilot: pilot, id: r.tasks}
	defer t.abort()
	worker, resource := pilot.Names()
	var next message = startTask{t.to("start"), worker, resource, pilot.Intent()}
	for calls, since := 0, r.now(); calls < maxCalls; calls++ {
		t.waiting = false
		call := r.ask(r.worker, next)
		if call.Call == "finish" {
			r.require(r.worker, call.Outcome != nil, `"finish" needs an "outcome"`)
			return *call.Outcome
		}
		t.waiting = true
		next = t.perform(call)
		if r.now() > since {
			calls = -1
			since = r.now()
		}
	}
	panic(
		model.Raised(
			"The worker's command made " + text.Count(maxCalls, "call") +
				" in one task, with no virtual time between them.",
		),
	)
}

// abort tells the process of a task that will never be resumed, since its worker
// has crashed or the run is over.
func (t *task) abort() {
	if !t.waiting || t.err != nil {
		return
	}
	a, err := t.worker.exchange(t.to("abort"))
	if err == nil && !a.OK {
		err = t.worker.misspoke(`a task that is aborted makes no more calls; the answer is {"ok": true}`)
	}
	if err != nil {
		// Not a panic, which would take the place of the one that is unwinding the task.
		t.broken = t.worker
		t.err = err
	}
}

func (t *task) to(kind string) toTask {
	return toTask{header{kind}, t.id, seconds(t.pilot.Now()), t.pilot.Lost()}
}

// A story must be able to name an option as one word.
var word = regexp.MustCompile(`^[\pL\pN_.:/+-]{1,64}$`)

// perform makes a call, which takes virtual time. Its result is stamped afterwards.
func (t *task) perform(call answer) message {
	switch call.Call {
	case "claim":
		g := t.pilot.Claim()
		result := claimed{toTask: t.to("result"), Token: g.Token}
		if g.TTL != fence.Forever {
			result.TTL = new(seconds(g.TTL))
		}
		return result
	case "read":
		return t.replied(t.pilot.Read(t.target(call)))
	case "reread":
		return t.replied(t.pilot.Reread(t.target(call)))
	case "commit":
		t.require(t.worker, call.Value != nil, `"commit" needs a "value"`)
		return t.replied(t.pilot.Commit(t.target(call), *call.Value))
	case "work":
		write := t.pilot.Work()
		return worked{t.to("result"), write}
	case "release":
		t.pilot.Release()
	case "sleep":
		t.require(t.worker, call.Seconds != nil, `"sleep" needs "seconds"`)
		t.pilot.Sleep(time.Duration(*call.Seconds))
	case "choose":
		t.require(
			t.worker,
			len(call.Options) > 0 && len(call.Options) <= 100 &&
				!slices.ContainsFunc(call.Options, func(o string) bool { return !word.MatchString(o) }),
			`"choose" needs from 1 to 100 "options", each one word of letters, digits and _ . : / + -`,
		)
		return chosen{t.to("result"), call.Options[t.pilot.Choose(call.Options)]}
	default:
		t.require(t.worker, false, `"call" is one of claim, read, work, commit, reread, release, sleep, choose, finish`)
	}
	return t.to("result")
}

func (t *task) target(call answer) int {
	if call.Target == "" {
		return 0
	}
	i := slices.IndexFunc(t.plan.Setup.Targets, func(info history.TargetInfo) bool { return info.Name == call.Target })
	t.require(t.worker, i >= 0, `"target" is one of the "targets" that "begin" listed`)
	return i
}

func (t *task) replied(r model.Reply) message {
	return replied{
		toTask:  t.to("result"),
		OK:      !r.TimedOut && r.Refusal == 0,
		Value:   r.Record.Value.Data,
		Version: r.Record.Version,
		Refusal: append(
			[]string{},
			r.Refusal.Reasons()...),
		Stale:    r.Refusal.Stale(),
		TimedOut: r.TimedOut,
		Applied:  r.Applied,
	}
}
