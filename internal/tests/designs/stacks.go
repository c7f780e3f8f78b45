package designs

import (
	"time"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// Stack is a part of a real system that every design of [SmallOn] has.
type Stack struct {
	Name      string
	contracts []spec.Contract
	add       edit
}

// Stacks lists each named coordinator, a holder that trusts its clock, a queue, an adapter, content tags, and
// the keys of version 2 that have steps of their own.
func Stacks() []Stack {
	leased := []spec.Contract{spec.Leased}
	writing := []spec.Contract{spec.Leased, spec.CAS}
	stacks := []Stack{
		{"trust_clock", leased, trustClock},
		{"queue", []spec.Contract{spec.Queued}, func(*draft) {}},
		{"adapter", writing, addAdapter},
		{"s3", writing, func(d *draft) {
			d.Targets[0].System = "s3"
			systems.Follow(&d.Scenario, &d.Targets[0], systems.TargetSystem)
		}},
	}
	for _, system := range systems.Coordinators() {
		if system.Name == spec.Generic {
			continue
		}
		stack := Stack{string(system.Name), leased, func(d *draft) { d.useCoordinator(system.Name) }}
		locked := spec.Default(spec.Lock, spec.Remote)
		locked.Coordinator.System = system.Name
		systems.Follow(&locked, nil, systems.CoordinatorSystem)
		if systems.Validate(&locked) == nil {
			stack.contracts = []spec.Contract{spec.Leased, spec.Lock}
		}
		stacks = append(stacks, stack)
	}
	return append(stacks, stacksOfVersion2()...)
}

// SmallOn is [Small] for the designs that have a stack. A few have a second task or a third worker.
func SmallOn(stack Stack, seed uint64) spec.Scenario {
	d := newDraft(seed)
	d.Scenario = spec.Default(oneOf(d, stack.contracts...), oneOf(d, spec.Colocated, spec.Remote))
	size := oneOf(d, [2]int{2, 1}, [2]int{2, 1}, [2]int{2, 1}, [2]int{2, 1}, [2]int{1, 2}, [2]int{2, 2}, [2]int{3, 1})
	d.Workers = size[0]
	d.Tasks = size[1]
	d.Retry.Attempts = oneOf(d, 1, 2)
	d.try(stack.add)
	if d.Version >= 2 {
		d.addDecisions()
		return d.Scenario
	}
	d.apply(safeEdits, 6)
	d.apply(riskyEdits, 7)
	d.listFaults()
	return d.Scenario
}

func (d *draft) useCoordinator(name spec.System) {
	d.Coordinator.System = name
	systems.Follow(&d.Scenario, nil, systems.CoordinatorSystem)
	d.Coordinator.Token = oneOf(d, systems.Tokens(name)...)
	systems.Follow(&d.Scenario, nil, systems.CoordinatorToken)
	d.apply([]edit{
		func(d *draft) {
			d.Targets[0].System = name
			systems.Follow(&d.Scenario, &d.Targets[0], systems.TargetSystem)
		},
		func(d *draft) { d.Coordinator.LockDelay = 10 * time.Second },
		func(d *draft) { d.Lease.RenewEvery = 0 },
		trustClock,
	}, 4)
}

func trustClock(d *draft) {
	d.Lease.TrustClock = true
	d.Lease.Margin = oneOf(d, 0, time.Second, 5*time.Second)
}

func addAdapter(d *draft) {
	d.Targets[0].Guard = spec.Adapter
	if d.oneIn(4) {
		d.Groups = append(d.Groups, spec.Group{Workers: []string{"A"}, BypassAdapter: true})
	}
}
