package program

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// strike is a fault in the act.
type strike struct {
	call
	*transit
	moment moment
	wait   time.Duration
	// until is when it is over.
	until time.Duration
	// then, if set, is the rest of the act, which has events of its own that must follow the fault's.
	then func()
}

// transit is what faults do to one message.
type transit struct {
	delay time.Duration
	lost  bool
}

// strike asks about each fault that can strike at a moment of a call, and applies those that do.
func (r *run) strike(c call, m moment) (t transit) {
	if r.ending {
		return t
	}
	life := c.node.life
	r.setScene(c)
	if m == beforeCall && c.conn != nil {
		r.offerSlowLink(c)
	}
	for name := range faultTable {
		if !r.canStrike(history.Fault(name), c, m) {
			continue
		}
		at := c.label(story.Verb(name), m)
		i, answer := r.NextStrike([]*scheduler.Question{r.question(history.Fault(name), c)}, r.Armed, &at)
		if i >= 0 {
			r.apply(history.Fault(name), answer, &strike{call: c, transit: &t, moment: m})
		}
		if c.node.life != life {
			break
		}
	}
	c.node.schedule()
	return t
}

func (r *run) canStrike(name history.Fault, c call, m moment) bool {
	f := &faultTable[name]
	if r.Armed&(1<<name) == 0 || !slices.Contains(f.moments, m) || c.conn == nil && !f.atTimers {
		return false
	}
	onlyHolders := name == history.LeaseExpiry && r.plan.pausesOnlyHolders && r.choices.Player == nil
	return !onlyHolders || c.node.life.judged.Lapse() > 0
}

// question is what is asked about a fault. A failover can lose only what the server of the call can.
func (r *run) question(name history.Fault, c call) *scheduler.Question {
	q := r.plan.faults[name].Question
	if name == history.Failover {
		q.Variants = q.Variants[:slices.Index(spec.LosesNothing.Values(), worstLoss(c.conn.service.spec))+1]
	}
	return &q
}

func worstLoss(s *spec.Server) spec.ServerFailover {
	switch {
	case s.System != spec.RedisServer:
		return spec.LosesNothing
	case s.Failover == "":
		return spec.LosesLatest
	}
	return s.Failover
}

func (r *run) apply(name history.Fault, answer scheduler.Answer, s *strike) {
	s.until = r.later(answer.Wait)
	s.wait = s.until - r.Now()
	sentence := faultTable[name].ways[answer.Variant].act(s)
	e := s.event(history.Struck, s.moment)
	e.Fault = name
	e.Until = s.until
	r.aftermath.begin(s.until)
	r.judge.Tell(e, "%s", sentence)
	r.judge.Coverage.Add(stats.Coverage{Strikes: map[history.Fault]map[history.Site]int64{name: {e.Site: 1}}})
	if s.then != nil {
		s.then()
	}
}

func (c call) event(kind history.Kind, m moment) history.Event {
	e := history.Event{Kind: kind, Actor: c.node.actor(), Peer: c.node.actor(), Site: m.site()}
	if c.conn != nil {
		e.Peer = history.Actor(c.conn.service.id)
	}
	if m == onReply || m == awaitingReply {
		e.Flags = history.Reply
	}
	return e
}

// where says at what point of the process the fault strikes.
func (s *strike) where() string {
	switch {
	case s.conn == nil:
		return "as a timer is due"
	case s.moment == awaitingReply:
		return "before it sees the reply to its " + s.statement
	}
	return "just before its " + s.statement
}

func (s *strike) whereOfCaller() string { return "just before " + s.message() }

func (s *strike) message() string {
	if s.moment == onReply {
		return fmt.Sprintf("The reply to %s's %s", s.node.name(), s.statement)
	}
	return fmt.Sprintf("%s's %s", s.node.name(), s.statement)
}

func (s *strike) server() string { return s.conn.service.spec.Name }

func (s *strike) length() string { return text.About(s.until - s.node.run.Now()) }
