package model

import (
	"strconv"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Under contract: merge a commit is a proposal to edit one field, which the target merges into what it holds.

func installMerge(plan *Plan) {
	for i := range plan.resources {
		for field := range history.Fields {
			plan.resources[i].addOperation("edit field "+strconv.Itoa(field+1), operation{edit, int64(field)})
		}
	}
	// A proposal is meant to be made against any version.
	for i := range plan.Setup.Actors {
		plan.Setup.Actors[i].Versions = false
	}
	plan.targets[0].checks.RequireVersion = false
	plan.targets[0].prepare = mergeByField
	if plan.Scenario.Merge.Strategy == spec.BySummary {
		plan.targets[0].prepare = mergeBySummary
	}
}

func mergeByField(w *World, m *message) write { return merge(w, m, w.peek(m).Value.Data) }

// mergeBySummary lets the author's whole view replace the record.
func mergeBySummary(w *World, m *message) write { return merge(w, m, m.record.Value.Data) }

// merge folds a proposal into a value, unless its field has changed since its author read it.
func merge(w *World, m *message, into int64) write {
	field := int(m.operand)
	if history.Field(into, field) != history.Field(m.record.Value.Data, field) {
		return write{kind: history.Merged, refusal: fence.MergeConflict}
	}
	shift := 16 * field
	stamp := int64(w.nextStamp() & 0xffff)
	return write{kind: history.Merged, value: into&^(0xffff<<shift) | stamp<<shift}
}
