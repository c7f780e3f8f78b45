package program

import (
	"context"
	"errors"
	"fmt"
	"hash"
	"hash/fnv"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/program/judge"
	"github.com/fencesim/fencesim/internal/program/lockstep"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// maxSteps ends a run whose programs wake up, or send requests, too often to be searched.
const maxSteps = 200_000

// run is one run of the programs.
type run struct {
	kernel.Kernel
	plan       *plan
	choices    search.Choices
	judge      *judge.Judge
	beforeStep func(Step)
	// traced adds every message to the history.
	traced bool
	// fresh gives each life an OS process of its own.
	fresh bool
	// loaded, if it is not nil, gathers what the processes load.
	loaded libraries

	nodes    []*node
	services []*service
	// actions has the code of each queued event, and spare lists its free places.
	actions []func()
	spare   []uint32

	// traffic sums up every request, so that two runs that differ in any byte have different digests.
	traffic hash.Hash64
	steps   int
	// ending is set once the programs have been told to stop. No fault strikes after that.
	ending bool
	// aftermath is that of the latest fault.
	aftermath   aftermath
	hasSlowLink bool
	// refused lists the addresses that were dialled and that the scenario does not name.
	refused []string
	// err ends the run.
	err error
}

// tooBusy is the error of a run that has reached maxSteps.
type tooBusy struct{ busiest string }

func (t *tooBusy) Error() string {
	return fmt.Sprintf("took %s, most of all for %s; look for a very short period, or shorten duration",
		text.Count(maxSteps, "step"), t.busiest)
}

func newRun(p *plan, rack *rack, c search.Choices) *run {
	r := &run{plan: p, choices: c, traffic: fnv.New64a()}
	r.Nodes = make([]kernel.Node, len(p.setup.Actors))
	r.Deal(&p.faults, c.Source, c.Armed, c.Player != nil)
	r.judge = judge.New(&p.scenario, p.setup, p.checked, r.Now)
	for i := range p.processes {
		r.nodes = append(r.nodes, &node{run: r, processPlan: &p.processes[i], id: kernel.NodeID(i), calls: map[route]uint32{}})
	}
	for i, server := range rack.servers {
		s := &service{run: r, Server: server, spec: &p.scenario.Servers[i], index: i, id: kernel.NodeID(len(r.nodes) + i)}
		r.services = append(r.services, s)
	}
	return r
}

// play makes the run, and leaves no process behind.
func (r *run) play(ctx context.Context) {
	defer lockstep.BeginRun()()
	defer func() {
		for _, n := range r.nodes {
			r.fail(n.shutDown())
		}
		r.judge.Finish(r.trafficSoFar())
	}()
	for _, s := range r.services {
		s.do(func() error { return s.Reset(s) })
	}
	for _, n := range r.nodes {
		r.fail(n.boot())
	}
	r.Background(r.plan.scenario.Duration, r.event(r.stopPrograms))
	for r.err == nil && r.hasMoreToDo() {
		e := r.Pop()
		action := r.actions[e.Arg]
		r.actions[e.Arg] = nil
		r.spare = append(r.spare, e.Arg)
		action()
		r.fail(ctx.Err())
	}
	// A server's own timers, which can depend on earlier runs, must not decide when this one ends.
	if r.err == nil && r.Now() < r.BusyUntil() {
		r.At(r.BusyUntil(), scheduler.Event{})
		r.Pop()
	}
	r.checkFinalState()
	if r.err == nil {
		r.judge.Settled()
	}
}

// hasMoreToDo is true while a process lives, and after that while its requests are still on their way.
func (r *run) hasMoreToDo() bool {
	next, queued := r.Next()
	return queued && (next <= r.BusyUntil() || slices.ContainsFunc(r.nodes, func(n *node) bool { return n.life != nil }))
}

func (r *run) stopPrograms() {
	r.ending = true
	for _, n := range r.nodes {
		if n.life != nil {
			n.tell(history.TimedOut, "is still running when the scenario's duration ends, and gets SIGTERM")
		}
		n.terminate()
	}
}

func (r *run) checkFinalState() {
	for _, check := range r.plan.scenario.Finally {
		s := r.services[slices.IndexFunc(r.services, func(s *service) bool { return s.spec.Name == check.Server })]
		s.do(func() error {
			answer, err := s.Query(check.Query)
			if err != nil {
				return fmt.Errorf("the query %q of finally: %w", check.Query, err)
			}
			r.judge.Final(check, history.Actor(s.id), answer)
			return nil
		})
	}
}

// trafficSoFar goes into some events, so that two runs that differ in any byte have histories that differ. JSON can hold it.
func (r *run) trafficSoFar() int64 { return int64(r.traffic.Sum64() >> 11) }

// fail keeps the first error.
func (r *run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// event makes the kernel's event for an action.
func (r *run) event(action func()) scheduler.Event {
	if len(r.spare) == 0 {
		r.spare = append(r.spare, uint32(len(r.actions)))
		r.actions = append(r.actions, nil)
	}
	place := r.spare[len(r.spare)-1]
	r.spare = r.spare[:len(r.spare)-1]
	r.actions[place] = action
	return scheduler.Event{Arg: place}
}

// later is a moment after a wait.
func (r *run) later(wait time.Duration) time.Duration {
	const longest = 50 * 365 * 24 * time.Hour
	return r.Now() + min(max(wait, 0), longest)
}

// after queues an action that the run must wait for.
func (r *run) after(wait time.Duration, action func()) { r.At(r.later(wait), r.event(action)) }

func (r *run) countStep(n *node) {
	r.steps++
	if r.steps > maxSteps {
		r.fail(&tooBusy{n.busiestCall()})
	}
}

// result is what the search is told of the run.
func (r *run) result() search.Run {
	h := &r.judge.History
	result := search.Run{
		Effort:  effortOfRun,
		Digest:  history.Digest(scheduler.Mix(uint64(h.Digest()), r.traffic.Sum64())),
		Broken:  r.judge.Broken,
		History: h,
	}
	for i := range h.Events {
		if !h.Events[i].Kind.Detail() {
			result.Events++
		}
	}
	for _, address := range r.refused {
		result.Notes = append(result.Notes, fmt.Sprintf("A program dialled %s, which the scenario does not name, "+
			"and was refused. To let it through, add a server, or add that name to the hosts of one.", address))
	}
	_, unsupported := errors.AsType[*servers.Unsupported](r.err)
	_, busy := errors.AsType[*tooBusy](r.err)
	switch {
	case unsupported:
		result.CutOff = "could not go on: " + r.err.Error()
		result.Last = true
	case busy:
		result.CutOff = r.err.Error()
		result.Last = true
	case errors.Is(r.err, context.Canceled), errors.Is(r.err, context.DeadlineExceeded):
		result.Abandoned = true
	default:
		result.Err = r.err
	}
	return result
}
