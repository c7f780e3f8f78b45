package model

import (
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

const (
	// betweenMoves parts moves that take no time, which would tie in a replay.
	betweenMoves = time.Millisecond
	// afterPath is how long the waits go on that the path never ends.
	afterPath = time.Second
)

// Story follows a path and writes it down as a timed story, in which each wait
// is as long as the path made it, or as the fault's size allows. Whether that story
// breaks anything is for a replay to show. It reports false if the story leaves out
// a cause, has a fault where the scenario has none, or has a wait that the scenario cannot have.
func (x *Explorer) Story(decisions []int32) ([]story.Step, bool) {
	actors := len(x.w.workers)
	s := &storyWriter{w: x.w, heldAt: make([]time.Duration, actors), cuts: make([]*openCut, actors)}
	s.pollEvery = x.pollEvery
	x.writer = s
	path := scheduler.NewPath(decisions)
	for !path.Done() && x.Moves() > 0 {
		x.Move(path.Decide(x.Moves()), path)
		s.awaitPolls()
		s.w.letTimePass(betweenMoves)
		s.incomplete = s.incomplete || x.holdsOutlastLease()
	}

	s.w.letTimePass(afterPath)
	for i := range x.w.Parked {
		s.endWait(&x.w.Parked[i])
	}
	for actor := range s.cuts {
		s.repair(int32(actor))
	}
	if x.bounds.untimed && !x.bounds.holdWork {
		s.pauseAfterWork()
	}
	s.keepToSizes()
	forbidden := slices.ContainsFunc(s.steps, func(step story.Step) bool { return !x.w.plan.Allows(step) })
	return s.steps, !s.incomplete && !forbidden && !slices.ContainsFunc(s.steps, x.w.plan.isOutOfRange)
}

// leaveUntold marks a path as having a cause that its story lacks.
func (x *Explorer) leaveUntold() {
	if x.writer != nil {
		x.writer.incomplete = true
	}
}

// holdsOutlastLease reports whether a path has kept a lease past its deadline, which with real timers would then lapse
// for no cause that the scenario has.
func (x *Explorer) holdsOutlastLease() bool {
	w := x.w
	if x.bounds.lapseAnywhere || x.bounds.budget[history.LeaseExpiry] > 0 || w.plan.Scenario.Lease.RenewEvery > 0 {
		return false
	}
	return slices.ContainsFunc(w.keys, func(k keyState) bool {
		return k.held && w.coordinatorTime() > k.grant.Deadline && x.lapseCause(k.grant.Key) == cannotLapse
	})
}

// isOutOfRange reports whether a step has a length that the scenario's own distributions never give.
func (p *Plan) isOutOfRange(step story.Step) bool {
	switch {
	case step.Verb == story.Apply && p.Scenario.Contract != spec.Queued:
		return step.Wait > p.longestGap()
	case step.Verb == story.Apply, step.Verb == story.Work:
		return step.Wait < p.Scenario.Work.Duration.At(0) || step.Wait > p.Scenario.Work.Duration.At(story.Rarest)
	}
	size := p.faultSettings(step.Verb.Fault()).Size
	return step.IsFault() && size != nil && step.Wait < size.At(0)
}

// storyWriter collects the steps of a path.
type storyWriter struct {
	w     *World
	steps []story.Step
	// incomplete is set if the path has a lapse that no step causes.
	incomplete bool
	// heldAt is when each worker was last held, and cuts has its partition until that ends.
	heldAt []time.Duration
	cuts   []*openCut
	// polls has the claimants that the latest move granted a key to, which with timers must first poll.
	polls     []nextPoll
	pollEvery time.Duration
}

type nextPoll struct {
	actor int32
	after time.Duration
}

type openCut struct {
	step  int
	since time.Duration
}

// letTimePass is for a world that has no event queued.
func (w *World) letTimePass(d time.Duration) {
	w.At(w.until(d), scheduler.Event{Kind: evWake, Arg: math.MaxUint32})
	w.Pop()
}

// granted notes a claim that has had its turn.
func (s *storyWriter) granted(claim *message) {
	if waited := s.w.coordinatorTime() - claim.since; s.pollEvery > 0 && waited > 0 {
		s.polls = append(s.polls, nextPoll{int32(claim.worker), s.pollEvery - waited%s.pollEvery})
	}
}

// awaitPolls leaves time for those polls, and begins their claimants' holds after them.
func (s *storyWriter) awaitPolls() {
	for _, poll := range s.polls {
		s.w.letTimePass(poll.after)
		s.heldAt[poll.actor] += poll.after
		for i := range s.w.Parked {
			if e := &s.w.Parked[i]; e.Event.Kind == evWake && e.At.Actor == poll.actor {
				e.Since += poll.after
			}
		}
	}
	s.polls = s.polls[:0]
}

// add writes down an answer that is not the usual one.
func (s *storyWriter) add(at scheduler.Label, q *scheduler.Question, a scheduler.Answer) {
	step := story.StepAt(at, s.w.plan.Setup.Actors)
	step.Wait = a.Wait
	if len(q.Variants) > 0 {
		step.Variant = q.Variants[a.Variant]
	}
	if q.Form == scheduler.Hold {
		s.heldAt[at.Actor] = s.w.Now()
	}
	s.steps = append(s.steps, step)
}

// stepOf is the step that parked an event.
func (s *storyWriter) stepOf(e *kernel.ParkedEvent) *story.Step {
	place := story.StepAt(e.At, s.w.plan.Setup.Actors)
	return &s.steps[slices.IndexFunc(s.steps, func(step story.Step) bool { return step.Place() == place })]
}

// hasStep is false for the write of a copy, for a renewal, and for a claimant that waits for the nodes of a quorum.
func (s *storyWriter) hasStep(e *kernel.ParkedEvent) bool {
	site := history.Site(e.At.Site)
	switch e.Event.Kind {
	case evApply:
		return !s.w.messages[e.Event.Arg].copy
	case evWake:
		return site != history.ClaimRequest
	}
	return site != history.RenewRequest
}

// endWait fills in the wait of the step whose event is about to be let go.
func (s *storyWriter) endWait(e *kernel.ParkedEvent) {
	if !s.hasStep(e) {
		return
	}
	step := s.stepOf(e)
	if step.Verb == story.Apply && s.w.plan.Scenario.Contract == spec.Queued {
		s.w.letTimePass(max(e.Since+s.w.plan.ask.work.Usual-s.w.Now(), 0))
	}
	step.Wait = max(s.w.Now()-e.Since, 0)
	switch step.Verb {
	case story.Verb(history.Delay), story.Verb(history.Reorder), story.Verb(history.Duplicate):
		step.Wait = max(step.Wait-s.w.plan.ask.travel.Usual, 0) // its usual travel comes on top
	case story.Travel:
		step.Wait = min(step.Wait, s.w.plan.longestLatency())
	}
}

// pause rewrites a hold as a lease-expiry, whose wait counts from the lapse.
func (s *storyWriter) pause(held *kernel.ParkedEvent, lapse time.Duration) {
	s.stepOf(held).Verb = story.Verb(history.LeaseExpiry)
	held.At.Verb = uint8(history.LeaseExpiry)
	held.Since = lapse
}

// awaitHeartbeat leaves time for a renewal to be sent and answered.
func (s *storyWriter) awaitHeartbeat() {
	s.w.letTimePass(scheduler.Add(s.w.plan.Scenario.Lease.RenewEvery, repeated(s.w.plan.ask.travel.Usual, 2)))
}

// cut adds a partition, which begins as its worker comes to the place where it is held.
func (s *storyWriter) cut(at scheduler.Label, variant string) {
	at.Verb = uint8(history.Partition)
	step := story.StepAt(at, s.w.plan.Setup.Actors)
	step.Variant = variant
	s.cuts[at.Actor] = &openCut{step: len(s.steps), since: s.heldAt[at.Actor]}
	s.steps = append(s.steps, step)
}

// silence adds a partition that lasts until the coordinator has closed the connection of a held worker.
func (s *storyWriter) silence(at scheduler.Label) {
	s.cut(at, "from the coordinator")
	s.w.letTimePass(s.w.plan.Scenario.Network.Timeout + 2*betweenMoves)
	s.repair(at.Actor)
}

// repair ends a worker's partition, if it has one, just before now.
func (s *storyWriter) repair(actor int32) {
	if cut := s.cuts[actor]; cut != nil {
		s.steps[cut.step].Wait = s.w.Now() - cut.since - betweenMoves
		s.cuts[actor] = nil
	}
}

// pauseAfterWork moves a pause from before the slow call to after it, where a holder has no time to hear from its
// heartbeat or its clock. The search has one hold for both places.
func (s *storyWriter) pauseAfterWork() {
	plan := s.w.plan
	lease := &plan.Scenario.Lease
	if lease.RenewEvery == 0 && !lease.TrustClock || len(plan.targets) > 1 {
		return
	}
	for i, step := range s.steps {
		moved := step
		moved.Site = history.BeforeCommit
		moved.Wait = scheduler.Add(step.Wait, repeated(plan.ask.work.Usual, plan.Scenario.Work.Batch))
		isTaken := slices.ContainsFunc(s.steps, func(other story.Step) bool { return other.Place() == moved.Place() })
		if step.Verb.Fault() == history.LeaseExpiry && step.Site == history.AfterRead && plan.Allows(moved) && !isTaken {
			s.steps[i] = moved
		}
	}
}

// keepToSizes shortens each fault that lasts longer than the scenario says that it can. It lengthens none, since that
// would change the runs of released seeds.
// A reorder is short by its nature, so it is held to its default size too.
func (s *storyWriter) keepToSizes() {
	for i := range s.steps {
		step := &s.steps[i]
		f := step.Verb.Fault()
		if f == history.Reorder || s.w.plan.faultSettings(f).Size != nil {
			step.Wait = min(step.Wait, s.w.plan.longestFault(f))
		}
	}
}
