package model

import (
	"maps"
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// LeaseTable is the state of a ready-made lease store. Its methods run at the store's service.
type LeaseTable struct{ rows map[fence.Key]*leaseRow }

type leaseRow struct {
	// grant has a zero ID while the key is free.
	grant fence.Grant
	// token is that of the latest grant, and floor the one that the scenario starts from.
	token, floor fence.Token
}

// row is a key's, with any lease that has run out reclaimed.
func (l *LeaseTable) row(s *Server, key fence.Key) *leaseRow {
	if l.rows == nil {
		l.rows = map[fence.Key]*leaseRow{}
	}
	if l.rows[key] == nil {
		generation := s.w.plan.Setup.Resources[s.w.plan.resourceOf(key)].Generation
		l.rows[key] = &leaseRow{token: generation, floor: generation}
	}
	r := l.rows[key]
	if r.grant.ID != 0 && s.Now() >= r.grant.Deadline {
		r.end(s, history.Reclaimed)
	}
	return r
}

func (r *leaseRow) end(s *Server, how history.Kind) {
	s.End(how, r.grant)
	r.grant = fence.Grant{}
}

// Claim grants the caller's resource, and returns the zero Grant if that is held.
func (l *LeaseTable) Claim(s *Server, ttl time.Duration) fence.Grant {
	r := l.row(s, s.envelope.Key)
	if r.grant.ID != 0 {
		return fence.Grant{}
	}
	r.token++
	r.grant = s.Grant(r.token, ttl)
	l.watch(s, r.grant)
	return r.grant
}

// watch reclaims a grant at its deadline, so that the history shows that when it happens.
func (l *LeaseTable) watch(s *Server, g fence.Grant) {
	if g.TTL != fence.Forever && l.Holds(s, g) {
		s.After(l.rows[g.Key].grant.Deadline-s.Now(), func() { l.watch(s, g) })
	}
}

// Holds reports whether a grant is live.
func (l *LeaseTable) Holds(s *Server, g fence.Grant) bool {
	return g.ID != 0 && l.row(s, g.Key).grant.ID == g.ID
}

// Renew starts a grant's lease again, and returns the zero Grant if it has ended.
func (l *LeaseTable) Renew(s *Server, g fence.Grant) fence.Grant {
	if !l.Holds(s, g) {
		return fence.Grant{}
	}
	r := l.rows[g.Key]
	r.grant = s.Renew(r.grant)
	return r.grant
}

// Release ends a grant, and returns the zero Grant if it had ended.
func (l *LeaseTable) Release(s *Server, g fence.Grant) fence.Grant {
	if !l.Holds(s, g) {
		return fence.Grant{}
	}
	l.rows[g.Key].end(s, history.Released)
	return g
}

// Forget loses each key's latest grant, as the built-in coordinator does in a lossy failover.
func (l *LeaseTable) Forget(s *Server) {
	for _, key := range slices.Sorted(maps.Keys(l.rows)) {
		r := l.row(s, key)
		r.end(s, history.Forgotten)
		if r.token > r.floor {
			r.token--
		}
	}
}

// LetGo records that the process has stopped using a grant, which ends one that its store has forgotten.
func (t *Coroutine) LetGo(g fence.Grant) {
	t.mustBeRunning()
	if g.ID != 0 && g.ID <= t.w.grants {
		t.w.event(history.LetGo, t.p).Grant = g.ID
		t.w.emit()
	}
}
