package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Server is a service at work on one request. What it records is put down to
// the caller, and concerns the resource and the intent of the caller's task.
type Server struct {
	*Service
	from     history.Actor
	envelope fence.Envelope
}

// Caller is the name of whoever sent the request.
func (s *Server) Caller() string { return s.w.plan.Setup.Actors[s.from].Name }

// Now is the coordinator's clock for a service on that side, and otherwise true time.
func (s *Server) Now() time.Duration { return s.clock().Read(s.w.Now()) }

func (s *Server) clock() *scheduler.Clock {
	if s.side == history.Coordinator {
		return s.w.coordinatorClock()
	}
	return new(scheduler.Clock)
}

// Note adds a sentence to the story.
func (s *Server) Note(format string, args ...any) { s.w.addNote(s.id, format, args...) }

// After runs code at the service once its clock has advanced by d.
func (s *Server) After(d time.Duration, code func()) {
	if d < endOfTime {
		s.setTimer(s.clock().After(s.w.Now(), max(d, 0)), s.outages.before(s.w.Now()), code)
	}
}

// Post sends a message to a box. put runs for each copy that arrives.
func (s *Server) Post(b *Mailbox, name string, put func()) {
	s.w.deliver(s.id, true, false, b, name, put)
}

// On is the server at work on another resource.
func (s *Server) On(name string) *Server {
	key := slices.Index(s.w.plan.Setup.Keys, name)
	if key < 0 {
		panic(fmt.Sprintf("On: the scenario has no resource or alias %q", name))
	}
	on := *s
	on.envelope.Resource = s.w.plan.resourceOf(fence.Key(key))
	on.envelope.Key = fence.Key(key)
	s.w.use(on.envelope.Resource)
	return &on
}

// For is the server at work on another's task.
func (s *Server) For(intent fence.Intent) *Server {
	known := s.w.monitor.Intents
	if int(intent) >= len(known) || !known[intent].Assigned {
		panic(fmt.Sprintf("For: no task has had intent %d", intent))
	}
	on := *s
	on.envelope = fence.Envelope{Intent: intent, Resource: known[intent].Resource, Key: fence.Key(known[intent].Resource)}
	return &on
}

func (s *Server) event(kind history.Kind) *history.Event {
	s.w.e = history.Event{
		At:       s.w.Now(),
		Kind:     kind,
		Actor:    s.from,
		Intent:   s.envelope.Intent,
		Resource: s.envelope.Resource,
	}
	return &s.w.e
}

// Grant records a grant to the caller.
func (s *Server) Grant(token fence.Token, ttl time.Duration) fence.Grant {
	if ttl <= 0 {
		panic("Grant: the ttl must be above zero; fence.Forever makes a lock")
	}
	s.w.grants++
	g := fence.Grant{Key: s.envelope.Key, ID: s.w.grants, Token: token, TTL: ttl, Deadline: scheduler.Add(s.Now(), ttl)}
	s.w.recordGrant(s.event(history.Granted), &g, s.w.until(ttl))
	return g
}

// Renew records that a grant's lease starts again, and returns it with its new deadline.
func (s *Server) Renew(g fence.Grant) fence.Grant {
	g.Deadline = scheduler.Add(s.Now(), g.TTL)
	s.change(history.Renewed, g, s.w.until(g.TTL))
	return g
}

// End records that a grant was released or reclaimed.
func (s *Server) End(how history.Kind, g fence.Grant) { s.change(how, g, 0) }

// change records nothing about a grant that has ended.
func (s *Server) change(kind history.Kind, g fence.Grant, until time.Duration) {
	s.check(g)
	if g.ID == 0 || s.w.monitor.Grants[g.ID].Status != history.Granted {
		return
	}
	known := s.w.monitor.Grants[g.ID]
	e := s.event(kind)
	if e.Actor != known.Actor {
		e.Actor = known.Actor
		e.Intent = 0
	}
	e.Resource = known.Resource
	s.w.recordGrant(e, &g, until)
}

func (s *Server) check(g fence.Grant) {
	if g.ID > s.w.grants {
		panic(fmt.Sprintf("grant %d was never made in this run", g.ID))
	}
}

// request is a read or a write of the first target's record, under a grant or none.
func (s *Server) request(site history.Site, under fence.Grant) (messageID, *message) {
	w := s.w
	s.check(under)
	if w.plan.parts.Target != nil {
		panic("Read and Write use the built-in target's record; with Parts.Target, use the Task's Read and Commit")
	}
	id := w.allocate()
	m := &w.messages[id]
	*m = message{envelope: s.envelope, worker: s.from, site: site}
	m.grant = under
	m.envelope.Token = under.Token
	return id, m
}

// Read records a read, which nothing checks.
func (s *Server) Read(under fence.Grant) Reply {
	w := s.w
	id, m := s.request(history.ReadRequest, under)
	defer w.discard(id)
	w.served(m, w.peek(m))
	return Reply{Record: m.record, Applied: m.found}
}

// Write records a write, which nothing checks, by an author who had read basis.
func (s *Server) Write(under fence.Grant, basis fence.Record, value int64) Reply {
	w := s.w
	id, m := s.request(history.CommitRequest, under)
	defer w.discard(id)
	if m.envelope.Intent == 0 { // each write outside a task is a task of its own
		m.envelope.Intent = fence.Intent(len(w.ledger)) + fence.Intent(w.user.intents)
		w.user.intents++
	} else {
		w.ledger[m.envelope.Intent].applied |= 1
		w.ledger[m.envelope.Intent].stamps[0] = w.stamps + 1
	}
	w.stamps++
	m.envelope.Expected = basis.Version
	m.envelope.HasExpected = true
	m.basis = basis.Value.Stamp
	m.record = w.builtin(0).Apply(m.envelope, fence.Value{Data: value, Stamp: w.stamps})
	w.commitEvent(history.Wrote, m)
	w.emit()
	return Reply{Record: m.record, Applied: true}
}
