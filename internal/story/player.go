package story

import (
	"slices"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// Player is the [scheduler.Source] that a story drives.
type Player struct {
	steps  []Step
	actors map[string]int32
	at     map[scheduler.Label]int
	played []bool
	// asked is the question that each step answered.
	asked []*scheduler.Question
	// anyService has the operations that a step names without a service.
	anyService map[string]bool
}

// NewPlayer prepares steps for one run among the given actors.
func NewPlayer(steps []Step, actors []history.ActorInfo) *Player {
	p := &Player{
		steps:      steps,
		actors:     map[string]int32{"": 0},
		at:         map[scheduler.Label]int{},
		played:     make([]bool, len(steps)),
		asked:      make([]*scheduler.Question, len(steps)),
		anyService: map[string]bool{},
	}
	for i, a := range slices.Backward(actors) {
		p.actors[a.Name] = int32(i)
	}
	for i, s := range steps {
		if s.Operation != "" && s.Service == "" {
			p.anyService[s.Operation] = true
		}
		if actor, ok := p.actors[s.Worker]; ok {
			p.at[s.label(actor)] = i
		}
	}
	return p
}

func (s Step) label(actor int32) scheduler.Label {
	return scheduler.Label{
		Actor: actor, Task: int32(s.Task), Nth: uint32(s.Nth), Site: uint8(s.Site), Verb: uint8(s.Verb), Reply: s.Reply,
		Operation: s.Operation, Service: s.Service,
	}
}

// Armed has a bit for each fault in the story.
func (p *Player) Armed() uint32 { return Faults(p.steps) }

// AnyService reports whether the story names an operation without its service. The labels of that operation's calls
// must then leave the service out, and count the calls to every service together.
func (p *Player) AnyService(operation string) bool { return p.anyService[operation] }

// Choose implements [scheduler.Source].
func (p *Player) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	i, ok := p.at[at]
	if !ok {
		return q.UsualAnswer()
	}
	s := &p.steps[i]
	a := scheduler.Answer{Yes: true, Wait: s.Wait}
	if len(q.Variants) > 0 || s.Verb.Fault() == history.Failover && s.Variant != "" {
		a.Variant = int32(slices.Index(q.Variants, s.Variant))
		if a.Variant < 0 {
			return q.UsualAnswer()
		}
	}
	if s.Until.Worker != "" {
		a.Wait = scheduler.Parked
	}
	p.played[i] = true
	p.asked[i] = q
	return a
}

// Due reports whether what was parked at a label has waited long enough.
func (p *Player) Due(at scheduler.Label, met func(actor int32) Milestones) bool {
	until := p.steps[p.at[at]].Until
	actor, ok := p.actors[until.Worker]
	return ok && met(actor)&until.milestone() != 0
}

// Abandon notes that the condition of the step at a label never came true.
func (p *Player) Abandon(at scheduler.Label) { p.played[p.at[at]] = false }

// Asked is the question that step i answered, or nil if the run never came to it.
func (p *Player) Asked(i int) *scheduler.Question { return p.asked[i] }

// Unplayed lists the steps that did not happen as written.
func (p *Player) Unplayed() (steps []Step) {
	for i, s := range p.steps {
		if !p.played[i] {
			steps = append(steps, s)
		}
	}
	return steps
}

// Recorder writes down, as a story, every unusual choice that another source makes.
type Recorder struct {
	Source scheduler.Source
	Actors []history.ActorInfo
	Steps  []Step
}

// Choose implements [scheduler.Source].
func (r *Recorder) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	a := r.Source.Choose(at, q)
	if a != q.UsualAnswer() {
		s := StepAt(at, r.Actors)
		s.Wait = a.Wait
		if len(q.Variants) > 0 {
			s.Variant = q.Variants[a.Variant]
		}
		r.Steps = append(r.Steps, s)
	}
	return a
}

// StepAt is the step that stands at a label, with no answer yet.
func StepAt(at scheduler.Label, actors []history.ActorInfo) Step {
	s := Step{
		Verb: Verb(at.Verb), Worker: actors[at.Actor].Name, Task: int(at.Task), Nth: int(at.Nth),
		Site: history.Site(at.Site), Reply: at.Reply, Operation: at.Operation, Service: at.Service,
	}
	if s.Verb == Sweep {
		s.Worker = ""
	}
	return s
}
