package systems

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
)

const preconditionFailed = "412 Precondition Failed"

var httpTarget = target{
	System:  System{Name: "http", About: "PUT with If-Match", CheckedAgainst: "Apache httpd 2.4.72"},
	noOrder: "If-Match compares tags for equality, and cannot order tokens",
	etags:   spec.UniqueETag.Values(),
	refused: preconditionFailed,
	codes:   map[fence.Refusal]string{fence.MissingPrecondition: "428 Precondition Required"},

	conditions: httpConditions,
}

func httpConditions(s *spec.Scenario, t *spec.Target) (conditions []string) {
	if t.Has(spec.CheckVersion) && t.Guard == spec.Atomic {
		conditions = append(conditions, "The model's server checks If-Match and writes in one step. Apache httpd does "+
			"not, and can take two PUTs with one tag: for such a server set guard: check-then-act.")
	}
	if t.RequirePrecondition && t.Guard != spec.Adapter {
		conditions = append(conditions, "The model's server refuses a PUT with no If-Match. Apache httpd takes it: "+
			"for such a server set require_precondition: false.")
	}
	return append(conditions, wholeObjectConditions(s, t)...)
}

// wholeObjectConditions are those of a target whose only read is a GET of the latest content.
func wholeObjectConditions(_ *spec.Scenario, t *spec.Target) []string {
	if t.IdempotencyKeys || t.AppendOnly || t.ForgetsIntents {
		return nil
	}
	return []string{"In the model a reread shows whether one's own write landed. A GET cannot, once that is " +
		"overwritten, so keep the ids of applied writes in the body, or set forgets_intents: true under version 2."}
}
