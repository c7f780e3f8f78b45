package command

import (
	"strings"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
)

// target is a [fence.Target] in another process.
type target struct {
	*run
	process *process
	// coordinator is nil for a remote target, which cannot ask it anything.
	coordinator fence.Coordinator
	// created has the resources that the process has been given. A scenario may
	// have a million, of which a run uses a few.
	created map[fence.Resource]bool
}

func (r *run) Target(index int, coordinator fence.Coordinator) fence.Target {
	s := &r.plan.Scenario.Targets[index]
	t := &target{run: r, created: map[fence.Resource]bool{}}
	if s.Placement == spec.Colocated {
		t.coordinator = coordinator
	}
	t.process = r.borrow(
		targetRole,
		&s.Command,
		begin{Target: s.Name, Placement: s.Placement, Checks: append([]spec.Check{}, s.Checks...)},
	)
	return t
}

func (t *target) Read(e fence.Envelope) (fence.Record, fence.Refusal) {
	return t.record(t.ask(t.process, t.access("read", e)))
}

func (t *target) Commit(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
	m := commit{access: t.access("commit", e), Value: v.Data, Stamp: v.Stamp}
	if e.HasExpected {
		m.Expected = &e.Expected
	}
	return t.record(t.ask(t.process, m))
}

func (t *target) access(kind string, e fence.Envelope) access {
	info := &t.plan.Setup.Resources[e.Resource]
	if !t.created[e.Resource] {
		t.created[e.Resource] = true
		t.tell(t.process, create{header{"create"}, info.Name, info.Value, info.Version, info.HighestToken})
	}
	m := access{header: header{kind}, Resource: info.Name, Now: seconds(t.now()), Intent: e.Intent}
	if e.Token != 0 {
		m.Token = &e.Token
		if t.coordinator != nil {
			m.Generation = new(t.coordinator.Generation(e.Key))
		}
	}
	return m
}

func (t *target) record(a answer) (record fence.Record, refusal fence.Refusal) {
	for _, name := range a.Refusal {
		reason, ok := fence.ParseReason(name)
		t.require(t.process, ok, `the reasons in a "refusal" are among `+strings.Join((^fence.Refusal(0)).Reasons(), ", "))
		refusal |= reason
	}
	if refusal != 0 {
		return record, refusal // the simulator reads for itself what a refusal has left
	}
	t.require(
		t.process,
		a.Value != nil && a.Version != nil && a.Stamp != nil,
		`the answer is a "refusal", or the record's "value", "version" and "stamp"`,
	)
	return fence.Record{Value: fence.Value{Data: *a.Value, Stamp: *a.Stamp}, Version: *a.Version}, 0
}
