package program

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/program/judge"
	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// plan is what every run of a scenario has in common.
type plan struct {
	scenario spec.Scenario
	// setup has an actor for each process, and then one for each server. A kernel's nodes have the same numbers.
	setup     history.Setup
	processes []processPlan
	checked   []invariants.Name
	preloaded libraries

	latency, stagger scheduler.Question
	// slowLink has no chance unless a search may slow a link.
	slowLink scheduler.Question
	// lease is the length by which faults are sized.
	lease  time.Duration
	faults kernel.Faults
	// roles name the requests in stories, but for those that the scenario spells out as the program does.
	roles      map[judge.Kind]judge.Role
	spelledOut map[string]bool
	// pausesOnlyHolders keeps a seed from spending lease-expiry on a process that waits for a lock.
	pausesOnlyHolders bool
}

type processPlan struct {
	program *spec.Program
	spec    process.Spec
}

// usualLease sizes the faults of programs that take no lease.
const usualLease = 30 * time.Second

func (h *Host) newPlan(ctx context.Context, s spec.Scenario) (*plan, error) {
	p := &plan{scenario: s.Clone(), latency: story.HowLong(s.Network.Latency), checked: checkedBy(&s)}
	for i := range p.scenario.Programs {
		program := &p.scenario.Programs[i]
		key := fmt.Sprintf("programs[%d]", i)
		if err := checkVariables(&s, key, program.Command, &program.Executable); err != nil {
			return nil, err
		}
		prepared, err := h.prepare(ctx, key, program)
		if err != nil {
			return nil, err
		}
		for _, name := range program.Processes() {
			p.addProcess(name, program, prepared)
		}
	}
	for i := range s.Servers {
		if err := checkVariables(&s, "servers."+s.Servers[i].Name, nil, &s.Servers[i].Executable); err != nil {
			return nil, err
		}
		p.addServer(&s.Servers[i])
	}
	p.sizeFaults(usualLease)
	return p, nil
}

// prepare returns the command that starts a program, and the first of its arguments.
func (h *Host) prepare(ctx context.Context, key string, program *spec.Program) (prepared process.Spec, err error) {
	if program.Go != "" {
		key += ".go"
		prepared.Command, err = h.build(ctx, program.Dir, program.Go)
	} else {
		key += ".command"
		prepared, err = h.commandOf(ctx, program.Dir, program.Command)
	}
	if err != nil {
		return prepared, &spec.Error{Key: key, Cause: err.Error()}
	}
	return prepared, nil
}

func (p *plan) addProcess(name string, program *spec.Program, prepared process.Spec) {
	known := variables(&p.scenario, name)
	started := process.Spec{Command: prepared.Command, Dir: program.Dir}
	started.Env = environment(&p.scenario, program.Env, known)
	for _, arg := range slices.Concat(prepared.Args, program.Args) {
		started.Args = append(started.Args, expand(arg, known))
	}
	p.processes = append(p.processes, processPlan{program, started})
	p.setup.Actors = append(p.setup.Actors, history.ActorInfo{Name: name, Role: history.Worker, Workflow: narrate.Program})
}

// addServer makes every server a target. The first that has locks is where pages draw the grants.
func (p *plan) addServer(s *spec.Server) {
	actor := history.ActorInfo{Name: s.Name, Role: history.Target, Workflow: narrate.Program}
	isFirst := !slices.ContainsFunc(p.setup.Actors, func(a history.ActorInfo) bool { return a.Role == history.Coordinator })
	if isFirst && (len(s.Locks) > 0 || s.Leases != "") {
		actor.Role = history.Coordinator
	}
	target := history.TargetInfo{Name: s.Name, Actor: history.Actor(len(p.setup.Actors)), Remote: true}
	p.setup.Actors = append(p.setup.Actors, actor)
	p.setup.Targets = append(p.setup.Targets, target)
}

// checkedBy lists the invariants to which a scenario gives something to judge.
func checkedBy(s *spec.Scenario) []invariants.Name {
	judged := map[invariants.Name]bool{spec.FinalState: len(s.Finally) > 0}
	when := func(name invariants.Name, has bool) { judged[name] = judged[name] || has }
	for _, server := range s.Servers {
		when(invariants.SingleWriter, len(server.Locks) > 0 || server.Leases != "")
		when(invariants.NoLostUpdate, len(server.Records) > 0)
		when(invariants.NoStaleApply, len(server.Records) > 0)
		when(invariants.AtMostOnce, slices.ContainsFunc(server.Routes, func(r spec.Route) bool { return r.OncePer != "" }))
	}
	for _, program := range s.Programs {
		when(invariants.ExclusiveWork, len(program.Guarded.Begins) > 0)
		when(spec.NeverPrinted, len(program.Never) > 0)
	}
	names := slices.DeleteFunc(append(invariants.Names(), spec.NeverPrinted, spec.FinalState), func(n invariants.Name) bool {
		return !judged[n] || slices.Contains(s.Invariants.Except, n)
	})
	return append(names, s.Promises.Invariants()...)
}

// sizeFaults sets the lengths of the faults by that of a lease.
func (p *plan) sizeFaults(lease time.Duration) {
	p.lease = lease
	scale := faults.Scale{
		Latency: max(faultplan.Typical(&p.scenario.Network.Latency), time.Millisecond),
		Timeout: lease / 6,
		Work:    lease / 4,
		TTL:     lease,
	}
	p.stagger = scheduler.Question{
		Form:  scheduler.Hold,
		Waits: []dist.Dist{dist.Uniform(0, 4*scale.Latency), dist.Uniform(0, min(lease, p.scenario.Duration)/2)},
	}
	p.slowLink = scheduler.Question{Form: scheduler.Whether}
	longestWait := lease
	if overlap := p.scenario.Promises.MaxOverlap; overlap != nil { // or no fault would last long enough to test it
		longestWait += *overlap
	}
	for _, k := range faults.Kinds() {
		k.Variants = faultTable[k.Fault].words()
		p.faults[k.Fault] = faultplan.Fault(&k, faultplan.Settings(p.scenario.Faults, k.Fault), scale, longestWait)
	}
}
