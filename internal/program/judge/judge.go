// Package judge decides whether a run of programs broke an invariant, without a look at their code.
//
// It is told when each request is sent and answered, what the servers saw happen, and what the processes print. From
// that it works out who held each lock and what each write was based on, and writes the run's history. The rules are
// explained in docs/programs.md.
package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/promises"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// Judge follows one run.
type Judge struct {
	History history.History
	// Broken has the first violation of each invariant.
	Broken   []invariants.Violation
	Coverage stats.Coverage
	Seen     Seen

	scenario *spec.Scenario
	checked  []invariants.Name
	now      func() time.Duration
	// moment counts what has happened, and so orders things that happen at one instant.
	moment    moment
	requests  map[*servers.Request]*request
	resources map[string]fence.Resource
	locks     map[string]*lock
	grants    fence.GrantID
	records   map[recordKey]*record
	// effects has who first caused each effect, and working who is inside guarded work on each resource.
	effects map[string]*Process
	working []work
	// promises is nil if the scenario makes none, and findings counts those of its findings that have been told.
	promises *promises.Checker
	findings int
}

type moment int

// Seen is what a run has shown of the things that its scenario names.
type Seen struct {
	// Keys has the scenario's keys that something fell under, such as "servers.redis.locks: lock:*".
	Keys map[string]bool
	// Unnamed is the first key that looked like a lock, and that the scenario does not name.
	Unnamed string
	// Roles has what each kind of request was seen to do.
	Roles map[Kind]Role
	// LongestLease is zero if no grant had a deadline.
	LongestLease time.Duration
	Grants       bool
	// Writes is set once one has landed, and GuardedWrites once one has under a grant.
	Writes, GuardedWrites bool
}

// Process is one life of a process. After a restart it is another.
type Process struct {
	Name    string
	Actor   history.Actor
	program *spec.Program
	ended   bool
	// grants are those that it has had, the latest last.
	grants []*grant
}

// request is what is known of a request.
type request struct {
	from *Process
	// answered is zero until its sender has the answer.
	sent, answered moment
}

// New begins a run among the given actors.
func New(s *spec.Scenario, setup history.Setup, checked []invariants.Name, now func() time.Duration) *Judge {
	setup.Texts = []string{""}
	j := &Judge{
		History:   history.History{Setup: setup},
		Coverage:  stats.Coverage{Seen: map[spec.Sight]int64{}},
		Seen:      Seen{Keys: map[string]bool{}, Roles: map[Kind]Role{}},
		scenario:  s,
		checked:   checked,
		now:       now,
		requests:  map[*servers.Request]*request{},
		resources: map[string]fence.Resource{},
		locks:     map[string]*lock{},
		records:   map[recordKey]*record{},
		effects:   map[string]*Process{},
	}
	if s.Promises != (spec.Promises{}) {
		j.promises = promises.ForPrograms(s, &j.History.Setup)
	}
	return j
}

func (j *Judge) next() moment {
	j.moment++
	return j.moment
}

// Started begins a life of a process of a program.
func (j *Judge) Started(actor history.Actor, program *spec.Program) *Process {
	j.promise(func(c *promises.Checker) { c.Replaced(actor) })
	return &Process{Name: j.History.Setup.Actors[actor].Name, Actor: actor, program: program}
}

// Ended says that a process has exited or been killed.
func (j *Judge) Ended(p *Process) {
	p.ended = true
	j.endWork(p, func(work) bool { return true })
	j.promise(func(c *promises.Checker) { c.Died(p.Actor) })
}

// Sent says that a process has made a request.
func (j *Judge) Sent(p *Process, r *servers.Request) {
	j.requests[r] = &request{from: p, sent: j.next()}
	if len(p.program.Never) > 0 || len(j.scenario.Finally) > 0 || j.promises != nil {
		j.Coverage.OwnCalls++
	}
}

// Answered says that the answer to a request has reached its sender.
func (j *Judge) Answered(r *servers.Request) {
	if known := j.requests[r]; known != nil && known.answered == 0 {
		known.answered = j.next()
	}
}

// Observe takes in what has happened at one of the scenario's servers.
func (j *Judge) Observe(server int, o servers.Observation) {
	switch o := o.(type) {
	case servers.Held:
		j.held(server, o)
	case servers.Freed:
		j.freed(server, o)
	case servers.Dequeued:
		j.dequeued(o)
	case servers.Read:
		j.sawRole(server, o.Request, Read)
		j.read(server, o)
	case servers.Committed:
		j.committed(server, o)
	case servers.Write:
		j.sawRole(server, o.Request, Write)
		j.wrote(server, o)
	case servers.Refused:
		j.sawRole(server, o.Request, Write)
		j.refused(server, o)
	case servers.LostWrites:
		j.lostWrites(server, o)
	case servers.Effect:
		j.effect(server, o)
	case servers.Unnamed:
		j.Seen.Unnamed = cmp.Or(j.Seen.Unnamed, fmt.Sprintf("%q at %s", o.Key, j.serverName(server)))
	}
}

func (j *Judge) serverName(server int) string { return j.scenario.Servers[server].Name }

// Key is how [Seen.Keys] names an entry of one of a server's keys.
func Key(server, key, entry string) string {
	return fmt.Sprintf("servers.%s.%s: %s", server, key, entry)
}

// Text gives a sentence or a name its number in the history.
func (j *Judge) Text(text string) int32 {
	texts := &j.History.Setup.Texts
	*texts = append(*texts, text)
	return int32(len(*texts) - 1)
}

// Tell adds an event to the history, with the sentence that tells it.
func (j *Judge) Tell(e history.Event, format string, args ...any) {
	e.At = j.now()
	j.promise(func(c *promises.Checker) { c.Observe(&e) }) // first, since a bound may have run out before the event
	e.Text = j.Text(fmt.Sprintf(format, args...))
	j.History.Events = append(j.History.Events, e)
}

// resource numbers what a lock or a record concerns. A lock and the records that it guards have one number.
func (j *Judge) resource(n servers.Named) fence.Resource {
	key := cmp.Or(n.Resource, n.Name)
	number, known := j.resources[key]
	if !known {
		setup := &j.History.Setup
		number = fence.Resource(len(setup.Resources))
		j.resources[key] = number
		setup.Resources = append(setup.Resources, history.ResourceInfo{Name: n.Name})
		setup.Keys = append(setup.Keys, n.Name)
	}
	return number
}

// violate puts a violation down to the latest event.
func (j *Judge) violate(name invariants.Name, why string) {
	known := slices.ContainsFunc(j.Broken, func(v invariants.Violation) bool { return v.Invariant == name })
	if !known && slices.Contains(j.checked, name) {
		j.Broken = append(j.Broken, invariants.Violation{Invariant: name, Event: len(j.History.Events) - 1, Why: why})
	}
}

// Final judges the answer to one of the scenario's last checks.
func (j *Judge) Final(check spec.FinalCheck, at history.Actor, answer string) {
	if answer == check.Equals {
		return
	}
	why := fmt.Sprintf("At the end, %s answers %q with %q, and not %q", check.Server, check.Query, answer, check.Equals)
	j.Tell(history.Event{Kind: history.Noted, Actor: at}, "%s", why)
	j.violate(spec.FinalState, why+".")
}

// Finish makes the history whole. Its last event has a sum of all that the processes have sent.
func (j *Judge) Finish(traffic int64) {
	j.Tell(history.Event{Kind: history.Settled, Value: traffic}, "The run is over")
	if len(j.resources) == 0 {
		j.resource(servers.Named{Name: "nothing"}) // every event names one
	}
}

func (j *Judge) effect(server int, o servers.Effect) {
	p := j.requests[o.Request].from
	operation := o.Request.Operation
	j.Seen.Keys[Key(j.serverName(server), "routes", operation)] = true
	j.Coverage.Commits++
	e := history.Event{Kind: history.Effect, Actor: p.Actor, Peer: j.History.Setup.Targets[server].Actor}
	e.Target = uint8(server)
	e.Resource = j.resource(servers.Named{Name: o.Subject, Resource: o.Resource})
	if g := p.grantFor(servers.Named{Resource: o.Resource}, j.requests[o.Request]); g != nil {
		e.Grant = g.id
	}
	if o.Repeated {
		e.Kind = history.Deduplicated
		j.Tell(e, "%s's %s for %s repeats an idempotency key, and has no effect", p.Name, operation, o.Subject)
		return
	}
	j.accepted()
	key := Key(j.serverName(server), operation, o.Subject)
	first := j.effects[key]
	if first == nil {
		j.effects[key] = p
		j.Tell(e, "%s's %s takes effect for %s", p.Name, operation, o.Subject)
		return
	}
	j.Tell(e, "%s's %s takes effect for %s a second time", p.Name, operation, o.Subject)
	j.violate(invariants.AtMostOnce,
		fmt.Sprintf("%s took effect twice for %s: from %s, and then from %s.", operation, o.Subject, first.Name, p.Name))
}

// accepted counts a write or an effect. Remedies compare the count, to see that the work still gets done.
func (j *Judge) accepted() {
	j.Coverage.Accepted++
	j.Coverage.Seen[spec.Sight(history.OutcomeCommitted.String())]++
}
