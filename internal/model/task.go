package model

import (
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// The steps in this file begin and end tasks, for every kind of worker.

func nextTask(w *World, p *worker) step {
	if p.task >= w.role(p).tasks {
		w.retire(p)
		return blocked
	}
	return w.holdAtStart(p, stepAssign)
}

func (w *World) retire(p *worker) {
	p.pc = stepDone
	p.met |= story.Done
	w.running--
}

func assign(w *World, p *worker) step {
	pool := w.role(p).pool
	p.intent = fence.Intent(int32(p.id)*w.plan.intentsEach() + p.task + 1)
	p.resource = pool.first + pool.stride*fence.Resource(w.pick(p, story.Take, &pool.pick))
	p.key = fence.Key(p.resource)
	w.strikeName(p)
	w.use(p.resource)
	p.operation = uint16(w.pick(p, story.Plan, &w.plan.entryOf(p.resource).pick))
	p.assigned = true
	w.note(history.Assigned, p)
	return stepAttempt
}

func (w *World) pick(p *worker, verb story.Verb, q *scheduler.Question) int32 {
	// A story is asked even where there is no choice, so that its step counts as played.
	if len(q.Variants) == 0 || len(q.Variants) == 1 && w.player == nil {
		return 0
	}
	return w.Source.Choose(p.label(verb, history.AtStart, 0), q).Variant
}

func retry(w *World, p *worker) step { return w.holdAtStart(p, stepAttempt) }

func attempt(w *World, p *worker) step {
	w.propose(p)
	return stepAcquire
}

// propose begins an attempt, which knows nothing of the last but what it may have written.
func (w *World) propose(p *worker) {
	w.letGo(p)
	p.memory = memory{
		attempt:    p.attempt + 1,
		applied:    p.applied,
		uncertain:  p.uncertain,
		undoing:    p.undoing,
		ledgerOpen: p.ledgerOpen,
		ret:        p.ret,
	}
	w.enter(p, history.Proposed)
}

func ack(w *World, p *worker) step {
	p.memory = memory{outcome: p.outcome}
	return w.hold(p, history.BeforeAck, stepFinish)
}

func finish(w *World, p *worker) step {
	w.event(history.Finished, p).Outcome = p.outcome
	w.emit()
	p.task++
	p.memory = memory{}
	p.visits = [siteCount]uint32{}
	p.waits = 0
	p.intent = 0
	p.resource = 0
	p.key = 0
	p.operation = 0
	p.assigned = false
	return stepNextTask
}

type operation struct {
	mode    writeMode
	operand int64
}

// writeMode says how a commit's value comes about.
type writeMode uint8

const (
	increment writeMode = iota // the worker adds one to what it read
	set
	add  // the target adds the operand to what it holds
	edit // the operand is a field of a merged value
)

// operation is what the worker's task does to its resource.
func (w *World) operation(p *worker) operation {
	if ops := w.plan.entryOf(p.resource).operations; len(ops) > 0 {
		return ops[p.operation]
	}
	return operation{}
}

// result is the value that the operation leaves, if it finds value.
func (o operation) result(value int64) int64 {
	switch o.mode {
	case increment:
		return value + 1
	case add:
		return value + o.operand
	case set:
		return o.operand
	}
	return value
}

// toSend is the operand of the commit of a worker that has read value.
func (o operation) toSend(value int64) int64 {
	if o.mode == increment {
		return value + 1
	}
	return o.operand
}

// undo is the operation that reverses o, for a worker that has read value.
func (o operation) undo(value int64) operation {
	if o.mode == add {
		return operation{add, -o.operand}
	}
	return operation{set, value - 1}
}

func (p *Plan) keepsRule(r fence.Resource, value int64) bool {
	info := &p.Setup.Resources[r]
	return (!info.HasMin || value >= info.Min) && (!info.HasMax || value <= info.Max)
}
