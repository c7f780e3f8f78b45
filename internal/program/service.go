package program

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

// service is a server in one run. It is that server's [servers.Run].
type service struct {
	servers.Server
	run   *run
	spec  *spec.Server
	index int
	id    kernel.NodeID

	connections []*connection
	// unanswered has the name of each request that a story can speak of, until its first reply.
	unanswered map[*servers.Request]call
	// clock is the time that the server was last told, and timer that of the event that is queued for it.
	clock, timer time.Duration
}

// do acts on the server at the present time.
func (s *service) do(action func() error) {
	r := s.run
	if r.err != nil {
		return
	}
	var err error
	if s.clock < r.Now() {
		s.clock = r.Now()
		err = s.Advance(r.Now())
	}
	if err == nil {
		err = action()
	}
	if err != nil {
		r.fail(fmt.Errorf("at %s, %w", s.spec.Name, err))
		return
	}
	next := s.NextTimer()
	if next != s.timer && next != servers.Never {
		r.Background(max(next, r.Now()), r.event(func() { s.fireTimer(next) }))
	}
	s.timer = next
}

func (s *service) fireTimer(due time.Duration) {
	if s.timer == due {
		s.do(func() error { return nil })
	}
}

// failOver resets every connection, and refuses new ones until a moment.
func (s *service) failOver(how spec.ServerFailover, until time.Duration) {
	s.run.TakeDown(s.id, until)
	for _, c := range slices.Clone(s.connections) {
		c.abort()
	}
	s.do(func() error { return s.Fail(how, until) })
}

// Observe implements [servers.Run].
func (s *service) Observe(o servers.Observation) { s.run.judge.Observe(s.index, o) }

// Work implements [servers.Run].
func (s *service) Work(request *servers.Request, takes dist.Dist, done func()) {
	wait := s.run.Source.Choose(s.unanswered[request].label(story.Apply, onRequest), new(story.HowLong(takes))).Wait
	s.run.after(wait, func() {
		s.do(func() error {
			done()
			return nil
		})
	})
}

// Choose implements [servers.Run].
func (s *service) Choose(request *servers.Request, names []string) int {
	q := scheduler.Question{Form: scheduler.Which, Variants: names}
	return int(s.run.Source.Choose(s.unanswered[request].label(story.Answer, onRequest), &q).Variant)
}
