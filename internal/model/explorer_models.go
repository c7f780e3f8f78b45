package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// hashModels covers the state that only some designs have: that of named systems and of single writers. It adds what
// belongs to a worker to what that has pending.
func (x *Explorer) hashModels(pending *[maxExploredWorkers]uint64) uint64 {
	w := x.w
	h := hash(x.addInboxes(pending))
	for i := range w.workers {
		var own hash
		if w.system != nil {
			x.addSession(&own, &w.workers[i])
		}
		if w.plan.Scenario.Contract == spec.Queued {
			x.addSubmission(&own, &w.workers[i])
		}
		pending[i] += uint64(own)
	}
	if w.system != nil && x.bounds.exactTokens {
		for key := range w.keys {
			count, _ := w.system.TokenBasis(fence.Key(key))
			h.add(uint64(count))
		}
	}
	for _, t := range x.bounds.contentTagged {
		for r := range w.plan.Setup.Resources {
			contents := w.models[t][0].Contents(fence.Resource(r))
			h.add(uint64(len(contents)))
			for _, content := range contents {
				h.add(uint64(content))
			}
		}
	}
	return uint64(h)
}

// modelsSnapshot is a copy of the models of named systems.
type modelsSnapshot struct {
	coordinator systems.Coordinator
	targets     [maxTargets]systems.Target
}

func (x *Explorer) saveModels(s *modelsSnapshot) {
	if x.w.system != nil {
		s.coordinator.CopyFrom(x.w.system)
	}
	for _, t := range x.bounds.contentTagged {
		s.targets[t].CopyFrom(x.w.models[t][0])
	}
}

func (x *Explorer) restoreModels(s *modelsSnapshot) {
	if x.w.system != nil {
		x.w.system.CopyFrom(&s.coordinator)
	}
	for _, t := range x.bounds.contentTagged {
		x.w.models[t][0].CopyFrom(&s.targets[t])
	}
}
