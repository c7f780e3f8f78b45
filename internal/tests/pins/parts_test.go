package pins

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

func TestParts(t *testing.T) {
	for _, c := range []struct {
		name, keys string
		parts      sim.Parts
	}{
		{"own-worker", "lease: {renew_every: 10s}", sim.Parts{Worker: commitAgainOnTimeout}},
		{"own-coordinator", "lease: {renew_every: 10s}", sim.Parts{Coordinator: newLeaseTable}},
		{"own-target", "target: {placement: remote}", sim.Parts{Target: newTokenStore}},
		{"own-setup", "workers: 2, tasks: 2", sim.Parts{Setup: unfencedProtocol}},
	} {
		t.Run(c.name, func(t *testing.T) {
			pinHost(t, c.name, parse(t, c.keys), sim.Options{Parts: c.parts, Runs: 400}, 40)
		})
	}
}

// commitAgainOnTimeout takes a lost reply for a lost write.
func commitAgainOnTimeout(t *sim.Task) history.Outcome {
	t.Claim()
	defer t.Release()
	read := t.Read()
	if !t.Work() || t.Lost() {
		return history.OutcomeSkipped
	}
	if t.Commit(read.Value + 1).TimedOut {
		t.Note("no answer")
		t.Commit(t.Read().Value + 1)
	}
	return history.OutcomeUnknown
}

// leaseTable keeps a lapsed holder's token current until the next claim.
type leaseTable struct {
	rows        map[fence.Key]fence.Grant
	generations map[fence.Key]fence.Token
}

func newLeaseTable(fence.Coordinator) fence.Coordinator {
	return &leaseTable{map[fence.Key]fence.Grant{}, map[fence.Key]fence.Token{}}
}

func (l *leaseTable) Claim(now time.Duration, c fence.Claim) (fence.Grant, bool) {
	if _, held := l.rows[c.Key]; held {
		return fence.Grant{}, false
	}
	l.generations[c.Key]++
	l.rows[c.Key] = fence.Grant{Key: c.Key, ID: c.ID, Token: l.generations[c.Key], TTL: c.TTL, Deadline: now + c.TTL}
	return l.rows[c.Key], true
}

func (l *leaseTable) Renew(now time.Duration, g fence.Grant) (fence.Grant, bool) {
	if l.rows[g.Key].ID != g.ID {
		return g, false
	}
	g.Deadline = now + g.TTL
	l.rows[g.Key] = g
	return g, true
}

func (l *leaseTable) Release(_ time.Duration, g fence.Grant) bool {
	if l.rows[g.Key].ID != g.ID {
		return false
	}
	delete(l.rows, g.Key)
	return true
}

func (l *leaseTable) Reclaim(now time.Duration, key fence.Key) bool {
	if row, held := l.rows[key]; !held || now < row.Deadline {
		return false
	}
	delete(l.rows, key)
	return true
}

func (l *leaseTable) Generation(key fence.Key) fence.Token { return l.generations[key] }

// tokenStore fences its writes and not its reads.
type tokenStore struct {
	record  fence.Record
	highest fence.Token
}

func newTokenStore(sim.TargetEnv) fence.Target { return &tokenStore{} }

func (s *tokenStore) Read(fence.Envelope) (fence.Record, fence.Refusal) { return s.record, 0 }

func (s *tokenStore) Commit(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
	if e.Token < s.highest {
		return s.record, fence.StaleToken
	}
	s.record = fence.Record{Value: v, Version: s.record.Version + 1}
	s.highest = e.Token
	return s.record, 0
}

// unfencedProtocol uses calls, timers, a mailbox and a rule, and writes without a check.
func unfencedProtocol(w *sim.World) {
	const ttl = 10 * time.Second
	var (
		held     fence.Grant
		issued   fence.Token
		finished sim.Mailbox[fence.Token]
	)
	locks := w.Service("locks", history.Coordinator)
	store := w.Service("store", history.Target)
	known := w.Invariant("known-token")

	acquire := func(s *sim.Server) fence.Grant {
		if held.ID != 0 {
			return fence.Grant{}
		}
		issued++
		grant := s.Grant(issued, ttl)
		held = grant
		s.After(ttl, func() {
			if held.ID == grant.ID {
				s.Reclaim(grant)
				held = fence.Grant{}
			}
		})
		return grant
	}
	w.Worker(func(t *sim.Task) history.Outcome {
		t.SleepBetween(0, 2*ttl)
		grant, _ := sim.Call(t, locks, "acquire", acquire)
		if grant.ID == 0 {
			return history.OutcomeSkipped
		}
		basis, ok := sim.Call(t, store, "get", func(s *sim.Server) sim.Reply { return s.Read(grant) })
		if !ok {
			return history.OutcomeSkipped
		}
		t.Go(func(a *sim.Actor) { a.Note("chose %s", a.Choose("left", "right")) })
		t.SleepBetween(time.Second, 4*time.Second)
		sim.Start(t, store, "put", func(s *sim.Server) sim.Reply { return s.Write(grant, basis, basis.Value+1) }).Wait()
		finished.Send(t, "finished", grant.Token)
		return history.OutcomeUnknown
	})
	w.Actor("janitor", func(a *sim.Actor) {
		for {
			token, _ := finished.Receive(a, fence.Forever)
			sim.Call(a, locks, "release", func(s *sim.Server) bool {
				known.Require(token <= issued, "token %d was never issued", token)
				if held.ID != 0 && held.Token == token {
					s.Release(held)
					held = fence.Grant{}
				}
				return true
			})
		}
	})
}
