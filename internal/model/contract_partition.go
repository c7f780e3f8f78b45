package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Under contract: partition a router gives each resource to one worker. Nothing enforces that, and writes carry no token.

func installPartition(plan *Plan) {
	plan.dividePools(len(plan.roles))
	for i := range plan.roles {
		r := &plan.roles[i]
		r.class = int32(i)
		r.pool = &plan.pools[i]
		if len(r.pool.pick.Variants) == 0 {
			r.tasks = 0
		}
	}
	plan.program[stepAcquire] = joinPartition
	plan.program.wrap(stepEndAttempt, func(w *World, p *worker, old code) step {
		w.leavePartition(p)
		return old(w, p)
	})
	if plan.Scenario.Coordinator.Keys == spec.AsGiven {
		routeAliasesAstray(plan)
	}
}

// routeAliasesAstray is for a router that goes by the name as given, and so sends each alias to the next worker.
func routeAliasesAstray(plan *Plan) {
	workers := len(plan.roles)
	owners := min(workers, len(plan.Setup.Resources))
	strays := make([][]fence.Key, workers)
	for key := len(plan.Setup.Resources); key < len(plan.Setup.Keys); key++ {
		owner := int(plan.resourceOf(fence.Key(key))) % workers
		next := (owner + 1) % owners
		strays[next] = append(strays[next], fence.Key(key))
	}
	plan.aliasesFor = func(_ *World, p *worker, keys []fence.Key) []fence.Key { return append(keys, strays[p.id]...) }
}

// joinPartition records, as a grant, that the router has given the worker a resource.
func joinPartition(w *World, p *worker) step {
	w.grants++
	p.owns = true
	p.partition = w.grants
	w.recordGrant(w.event(history.Granted, p), &fence.Grant{Key: p.key, ID: p.partition}, fence.Forever)
	return stepReadNext
}

func (w *World) leavePartition(p *worker) {
	if !p.owns {
		return
	}
	w.recordGrant(w.event(history.Released, p), &fence.Grant{Key: p.key, ID: p.partition}, 0)
	p.owns = false
	p.partition = 0
}
