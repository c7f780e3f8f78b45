package model

import (
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// worker is one line of tasks: a state machine whose pc names its next step.
type worker struct {
	id history.Actor
	// process is the node that it runs on, beside its siblings.
	process kernel.NodeID
	pc      step

	// The task survives a crash, as it would in a durable queue.
	task      int32
	intent    fence.Intent
	resource  fence.Resource
	key       fence.Key
	operation uint16
	assigned  bool

	memory

	// epoch rises whenever the worker moves on, and so cancels its old timers.
	epoch uint32
	// call is the id of its latest request, and deadline when it gives up on it.
	call        uint32
	deadline    time.Duration
	resends     uint8
	lastRequest history.Site
	answer      answer

	waiting, timerSet, timedOut, dead bool
	// dirty is set if it has affected anyone since an exhaustive search last held it.
	dirty bool

	// visits counts its visits to each site in this task, and waits how often it has blocked.
	visits [siteCount]uint32
	waits  int32
	met    story.Milestones
}

// memory is what a crash erases.
type memory struct {
	grant fence.Grant
	// ownDeadline is when its own clock says that the lease ends.
	ownDeadline time.Duration
	// heartbeatAt is when the latest timer of its heartbeat fires.
	heartbeatAt time.Duration
	// seen has what it read from each target in the mask haveRead.
	seen     [maxTargets]fence.Record
	haveRead uint8
	// fences has what its latest read took at each target that has a fence of its own.
	fences [maxTargets]fence.Token
	// applied masks the targets that hold its write, as far as it knows.
	applied uint8
	target  uint8
	// ret is the step that follows the action under way.
	ret step

	attempt     int32
	transaction uint32
	partition   fence.GrantID
	outcome     history.Outcome

	// holding lasts until its release is answered, and believes until it has reason to doubt.
	holding, believes, lost, owns bool
	working, workFailed, stopping bool
	// uncertain is set if a commit of this task may yet land.
	uncertain bool
	// claimedAgain is set once an exhaustive search has let it take a second grant in this attempt.
	claimedAgain                         bool
	undoing, ledgerOpen, again, prepared bool
}

// answer is the reply to the worker's latest request.
type answer struct {
	grant   fence.Grant
	record  fence.Record
	refusal fence.Refusal
	// ok says that the request succeeded. found says that its intent is in effect
	// at the target, and undone that it was and has been undone.
	ok, found, undone bool
}

// step names a place in the worker's program.
type step uint8

// The steps. An action is a run of steps that ends at the worker's ret; the
// built-in worker's decisions, and users' own workers, string actions together.
const (
	blocked step = iota
	stepDone

	stepNextTask
	stepAssign
	stepRetry
	stepAttempt
	stepAck
	stepFinish

	// The actions.
	stepClaim
	stepClaimAnswered
	stepRead
	stepBegin
	stepReadAnswered
	stepWork
	stepWorked
	stepWorkEnded
	stepCommit
	stepSendCommit
	stepCommitAnswered
	stepReread
	stepSendReread
	stepRereadAnswered
	stepRelease
	stepSendRelease
	stepReleaseAnswered
	stepRollback
	stepEffect
	stepResendUnlessAnswered
	stepReturn

	// The built-in worker's decisions.
	stepAcquire
	stepReadNext
	stepJudgeRead
	stepPlan
	stepJudgePlan
	stepOpenTransaction
	stepCheckSnapshot
	stepCommitNext
	stepJudgeCommit
	stepJudgeReread
	stepCommitted
	stepEndAttempt
	stepJudgeAttempt

	stepUser
	stepActor
	stepBeforeCall

	// A step's number is part of a fingerprint, so new ones go here.
	stepJudgePartial
	stepTryAgain
	stepConclude
	stepTryReleased
	stepBackOff
	stepSetTTL
	stepCount
)

// code is what a worker does at a step. It returns the next.
type code func(w *World, p *worker) step

// program has the code of each step.
type program [stepCount]code

// wrap replaces a step with code that may call the old code.
func (pr *program) wrap(s step, wrapper func(w *World, p *worker, old code) step) {
	old := pr[s]
	pr[s] = func(w *World, p *worker) step { return wrapper(w, p, old) }
}

// goTo is the code of a step that only leads to another.
func goTo(next step) code { return func(*World, *worker) step { return next } }

// builtinProgram is a worker that reads, works and commits against the version that it read.
func builtinProgram() program {
	return program{
		stepNextTask: nextTask,
		stepAssign:   assign,
		stepRetry:    retry,
		stepAttempt:  attempt,
		stepAck:      ack,
		stepFinish:   finish,

		stepRead:           read,
		stepReadAnswered:   readAnswered,
		stepWork:           work,
		stepWorked:         worked,
		stepWorkEnded:      workEnded,
		stepCommit:         commit,
		stepSendCommit:     sendCommit,
		stepCommitAnswered: commitAnswered,
		stepReread:         reread,
		stepSendReread:     sendReread,
		stepRereadAnswered: rereadAnswered,
		stepRelease:        goTo(stepReturn),
		stepReturn:         func(_ *World, p *worker) step { return p.ret },

		stepResendUnlessAnswered: resendUnlessAnswered,

		stepAcquire:         goTo(stepReadNext),
		stepReadNext:        func(_ *World, p *worker) step { return p.do(stepRead, stepJudgeRead) },
		stepJudgeRead:       judgeRead,
		stepPlan:            plan,
		stepJudgePlan:       judgePlan,
		stepOpenTransaction: goTo(stepCommitNext),
		stepCommitNext:      commitNext,
		stepJudgeCommit:     judgeCommit,
		stepJudgeReread:     judgeReread,
		stepCommitted:       committed,
		stepEndAttempt:      endAttempt,
		stepJudgeAttempt:    judgeAttempt,
		stepJudgePartial:    goTo(stepTryAgain),
		stepTryAgain:        tryAgain,
		stepConclude:        conclude,
	}
}

// advance runs a worker until it must wait.
func (w *World) advance(p *worker) {
	p.epoch++
	if p.waits < w.plan.maxWaits/2 || w.Now() >= w.healsAt { // half are kept for when every fault has healed
		p.waits++
	}
	if p.waits > w.plan.maxWaits {
		return // it is left where it is, for progress to find
	}
	program := &w.plan.program
	for s := p.pc; s > stepDone; {
		s = program[s](w, p)
	}
}

// sleep blocks the worker for a wait in true time, which may be parked.
func (w *World) sleep(p *worker, wait time.Duration, at *scheduler.Label, next step) step {
	p.pc = next
	w.After(wait, at, scheduler.Event{Kind: evWake, Actor: int32(p.id), Arg: p.epoch})
	return blocked
}

// pause blocks the worker until its own clock has advanced by d.
func (w *World) pause(p *worker, d time.Duration, next step) step {
	return w.sleep(p, w.clockOf(p).After(w.Now(), d)-w.Now(), nil, next)
}

func (w *World) role(p *worker) *role { return &w.plan.roles[p.id] }

// do starts an action, and goes on to ret after it.
func (p *worker) do(action, ret step) step {
	p.ret = ret
	return action
}

// visit returns how often the worker has been at a site in this task before.
func (p *worker) visit(site history.Site) uint32 {
	p.met |= story.Reached(site)
	p.visits[site]++
	if site.Request() && site != history.RenewRequest {
		p.lastRequest = site
	}
	return p.visits[site] - 1
}

func (p *worker) label(verb story.Verb, site history.Site, nth uint32) scheduler.Label {
	return scheduler.Label{Actor: int32(p.id), Task: p.task, Nth: nth, Site: uint8(site), Verb: uint8(verb)}
}
