package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Under contract: queue a worker only submits its task. A single writer for each resource reads, works and commits.

func installQueue(plan *Plan) {
	plan.program[stepAcquire] = func(w *World, p *worker) step { return w.hold(p, history.AfterPlan, stepJudgePlan) }
	plan.program.wrap(stepCommitAnswered, resubmit)
	plan.program.wrap(stepJudgeCommit, judgeSubmission)
	plan.handlers[history.CommitRequest] = submit
	plan.targets[0].serveQueued = startWriting
	plan.targets[0].apply = thenServeNext(finishWriting)
}

func resubmit(w *World, p *worker, old code) step {
	if p.timedOut {
		return p.resend(stepSendCommit)
	}
	return old(w, p)
}

func judgeSubmission(w *World, p *worker, old code) step {
	switch {
	case p.answer.refusal != 0:
		return p.giveUp(history.OutcomeRejected, false)
	case !p.answer.found:
		return p.giveUp(history.OutcomeSkipped, false)
	}
	return old(w, p)
}

// submission is the single writer's memory of a worker's latest task, which is
// how it gives a repeated request its first answer.
type submission struct {
	intent          fence.Intent
	refusal         fence.Refusal
	answered, wrote bool
	// call is the request to answer, which is a new one if its worker has restarted.
	call uint32
}

// submit admits a task to its writer's queue, or rejects it.
func submit(w *World, id messageID) {
	m := &w.messages[id]
	s := &w.sessions[m.worker].submission
	switch limit := w.plan.Scenario.Queue.Limit; {
	case m.envelope.Intent < s.intent:
		w.discard(id)
	case m.envelope.Intent == s.intent && !s.answered:
		s.call = max(s.call, m.call)
		w.discard(id)
	case m.envelope.Intent == s.intent:
		m.refusal = s.refusal
		m.ok = s.refusal == 0
		m.found = s.wrote
		w.reply(id)
	case limit > 0 && int(w.inbox(m.envelope.Resource, 0).length) >= limit:
		*s = submission{intent: m.envelope.Intent, call: m.call}
		w.refuse(m, fence.QueueFull)
		w.answerSubmission(id)
	default:
		*s = submission{intent: m.envelope.Intent, call: m.call}
		w.enqueue(id)
	}
}

func (w *World) answerSubmission(id messageID) {
	m := &w.messages[id]
	s := &w.sessions[m.worker].submission
	s.answered = true
	s.refusal = m.refusal
	s.wrote = m.found
	m.call = s.call
	w.reply(id)
}

// startWriting begins the writer's slow call, unless the task has waited for too long.
func startWriting(w *World, id messageID) (answered bool) {
	m := &w.messages[id]
	if expiry := w.plan.Scenario.Queue.Expiry; expiry > 0 && w.Now()-m.since > expiry {
		w.refuse(m, fence.QueueExpired)
		w.answerSubmission(id)
		return true
	}
	w.applyAfter(id, &w.plan.ask.work)
	return false
}

// finishWriting is the writer's own read, plan and commit. Nothing comes between them.
func finishWriting(w *World, id messageID) {
	m := &w.messages[id]
	w.read(m)
	m.found = false
	op := operation{m.mode, m.operand}
	read := m.record
	if w.plan.keepsRule(m.envelope.Resource, op.result(read.Value.Data)) {
		m.operand = op.toSend(read.Value.Data)
		m.basis = read.Value.Stamp
		m.envelope.Expected = read.Version
		m.envelope.HasExpected = w.plan.Setup.Actors[m.worker].Versions
		w.commit(id, true)
		m = &w.messages[id]
		m.found = m.refusal == 0
	}
	w.answerSubmission(id)
}
