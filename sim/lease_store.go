package sim

import (
	"errors"
	"sync"
	"time"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Why a [LeaseStore] says no.
var (
	// ErrHeld: the resource has a live grant, which may be the caller's own.
	ErrHeld = errors.New("the resource is held")
	// ErrNotHeld: the grant has lapsed, or was released or forgotten.
	ErrNotHeld = errors.New("the grant has ended")
)

// LeaseStore is a ready-made service that keeps a lease on each resource. Its tokens rise, a lease lapses on the
// store's clock, and a renewal or a release acts only on the grant that it names. The built-in invariants judge its grants.
//
// Claim, Renew and Release each make one [Call], named "claim", "renew" or "release", which can also fail with
// [ErrTimedOut] or [ErrDown]. None of them resends, or waits for a holder: that is left to the client under test.
type LeaseStore struct {
	*Service
	table *model.LeaseTable
}

// LeaseStore adds a [LeaseStore]. Its side is as for [World.Service].
func (w *World) LeaseStore(name string, side history.Role) *LeaseStore {
	return &LeaseStore{w.Service(name, side), &model.LeaseTable{}}
}

// WithTimeout is [Service.WithTimeout] for the store's calls.
func (l *LeaseStore) WithTimeout(d time.Duration) *LeaseStore {
	return &LeaseStore{l.Service.WithTimeout(d), l.table}
}

// Claim asks for a grant on the task's resource or, for an actor, on the scenario's first. It fails with [ErrHeld].
// A ttl of [fence.Forever] makes a lock.
func (l *LeaseStore) Claim(from Process, ttl time.Duration) (fence.Grant, error) {
	if ttl <= 0 {
		panic("Claim: the ttl must be above zero; fence.Forever makes a lock")
	}
	return l.call(from, "claim", ErrHeld, once(func(s *model.Server) fence.Grant { return l.table.Claim(s, ttl) }))
}

// Renew starts a grant's lease again. It fails with [ErrNotHeld].
func (l *LeaseStore) Renew(from Process, g fence.Grant) error {
	_, err := l.call(from, "renew", ErrNotHeld, func(s *model.Server) fence.Grant { return l.table.Renew(s, g) })
	return err
}

// Release gives a grant up. It fails with [ErrNotHeld].
func (l *LeaseStore) Release(from Process, g fence.Grant) error {
	from.coroutine().LetGo(g)
	_, err := l.call(from, "release", ErrNotHeld, once(func(s *model.Server) fence.Grant { return l.table.Release(s, g) }))
	return err
}

// Holds reports whether a grant is live. It is for the handler of a [Call] of your own to the store's Service, which
// can then check a grant and write in one step.
func (l *LeaseStore) Holds(s *Server, g fence.Grant) bool {
	l.mustServe(s, "Holds")
	return l.table.Holds(s.server, g)
}

// Forget loses the latest grant of each resource, so that its token is issued again. A store keeps everything in a
// failover, unless you give this to its OnFailover.
func (l *LeaseStore) Forget(s *Server) {
	l.mustServe(s, "Forget")
	l.table.Forget(s.server)
}

func (l *LeaseStore) mustServe(s *Server, method string) {
	if s.server.Service != l.service {
		panic(method + ": only code that runs at the lease store can see its leases; make the call to its Service")
	}
}

// call fails with refusal if the answer is the zero Grant.
func (l *LeaseStore) call(from Process, name string, refusal error, handle leaseHandler) (fence.Grant, error) {
	g, err := Start(from, l.Service, name, func(s *Server) fence.Grant { return handle(s.server) }).Result()
	if err == nil && g.ID == 0 {
		err = refusal
	}
	return g, err
}

type leaseHandler func(*model.Server) fence.Grant

// once gives a duplicate of a request the first answer.
func once(handle leaseHandler) leaseHandler {
	var served sync.Once
	var answer fence.Grant
	return func(s *model.Server) fence.Grant {
		served.Do(func() { answer = handle(s) })
		return answer
	}
}
