package bubble

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// storeName is the service that holds every resource.
const storeName = "store"

// Resource is what the lock guards: a record that holds one number, in a remote
// store that sees only the tokens that are brought to it.
type Resource struct {
	w      *World
	id     fence.Resource
	name   string
	checks fence.Checks
	store  *fence.Store
	stamps uint32
	// seen is the record that each process last read or wrote, and seenBy that of each goroutine that has read it.
	seen   map[*Process]fence.Record
	seenBy map[string]fence.Record
	// users are the processes that have worked on it or tried to write it.
	users map[*Process]bool
}

// RefusedError is the answer of a resource whose checks refuse a read or a write.
type RefusedError struct{ Refusal fence.Refusal }

func (e *RefusedError) Error() string { return "refused: " + e.Refusal.String() }

// Resource adds a resource. The zero checks accept every write.
func (w *World) Resource(name string, checks fence.Checks) *Resource {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.started:
		w.misuse("%q is added after the run has begun; add it in the setup function itself", name)
	case checks.Generation:
		w.misuse("%q cannot check Generation, which only the coordinator knows; check HighestToken", name)
	case w.store == nil:
		w.store = w.addService(storeName, history.Target)
		w.setup.Targets = []history.TargetInfo{{Name: storeName, Actor: w.store.actor, Remote: true}}
	}
	r := &Resource{
		w: w, id: fence.Resource(len(w.resources)), name: name, checks: checks, store: fence.NewStore(1, checks, nil),
		seen: map[*Process]fence.Record{}, seenBy: map[string]fence.Record{}, users: map[*Process]bool{},
	}
	w.resources = append(w.resources, r)
	w.setup.Resources = append(w.setup.Resources, history.ResourceInfo{Name: name})
	w.setup.Keys = append(w.setup.Keys, name)
	return r
}

// grant is a process's belief that it holds a resource.
type grant struct {
	holder   *Process
	resource *Resource
	token    fence.Token
	// served is the arrival of the call that is taken to have made it.
	served int
}

// Believe records that p has been told that it holds r, and letGo that it has
// stopped thinking so. The token is zero if the lock gives none. Until p believes
// anew, its reads and writes with that token, or with none, are judged as made
// under this grant. With no token, the grant is taken to have been made when the
// latest call that succeeded for p was served, so call Believe right after that.
func (p *Process) Believe(r *Resource, token fence.Token) (letGo func()) {
	w := p.w
	w.mu.Lock()
	defer w.mu.Unlock()
	id := w.grantOf(p, r, token)
	if id == 0 || token == 0 {
		id = w.newGrant(p, r, token)
	}
	e := r.event(history.Entered, p, id, token)
	e.State = history.Claimed
	w.emit(e)
	return sync.OnceFunc(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.emit(r.event(history.LetGo, p, id, token))
	})
}

// Guarded records that p begins work that only the holder of r may do, and done that
// it has ended. Two processes inside such work at once break exclusive-work.
func (p *Process) Guarded(r *Resource) (done func()) {
	w := p.w
	w.mu.Lock()
	defer w.mu.Unlock()
	p.working++
	if p.working == 1 {
		p.workingOn = r
		r.users[p] = true
		w.emit(r.event(history.WorkBegan, p, 0, 0))
	} else if p.workingOn != r {
		w.misuse(
			"%s works on %q and %q at once; a process can work on one resource at a time",
			p.name,
			p.workingOn.name,
			r.name,
		)
	}
	return sync.OnceFunc(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		p.working--
		if p.working == 0 {
			w.emit(r.event(history.WorkEnded, p, 0, 0))
		}
	})
}

// Read is a call from p that returns the value. The token may be zero.
func (r *Resource) Read(ctx context.Context, p *Process, token fence.Token) (int64, error) {
	e, _ := r.prepare(history.Read, p, token)
	e.Site = history.ReadRequest
	record, err := r.call(ctx, p, "read", e, func() (fence.Record, fence.Refusal) {
		return r.store.Read(fence.Envelope{Token: token})
	})
	return record.Value.Data, err
}

// Write is a call from p that replaces the value. It is taken to be based on the record that
// this goroutine last read or wrote or, if it has never read r, on the one that p last did.
// It carries that record's version if r checks versions.
func (r *Resource) Write(ctx context.Context, p *Process, token fence.Token, value int64) error {
	e, basis := r.prepare(history.Wrote, p, token)
	envelope := fence.Envelope{Token: token}
	if r.checks.Version {
		envelope.Expected = basis.Version
		envelope.HasExpected = true
		e.Expected = basis.Version
		e.Flags = history.HasExpected
	}
	e.Site = history.CommitRequest
	e.Basis = basis.Value.Stamp
	_, err := r.call(ctx, p, "write", e, func() (fence.Record, fence.Refusal) {
		r.stamps++
		r.users[p] = true
		return r.store.Commit(envelope, fence.Value{Data: value, Stamp: r.stamps})
	})
	return err
}

// prepare starts the event of a read or a write. A token shows a belief, even if
// none was recorded.
func (r *Resource) prepare(kind history.Kind, p *Process, token fence.Token) (history.Event, fence.Record) {
	w := r.w
	w.mu.Lock()
	defer w.mu.Unlock()
	id := w.grantOf(p, r, token)
	if id == 0 && token != 0 {
		id = w.newGrant(p, r, token)
		e := r.event(history.Entered, p, id, token)
		e.State = history.Claimed
		w.emit(e)
	}
	basis, hasRead := r.seenBy[watchdog.GoroutineID()]
	if !hasRead {
		basis = r.seen[p]
	}
	return r.event(kind, p, id, token), basis
}

func (r *Resource) call(
	ctx context.Context,
	p *Process,
	operation string,
	e history.Event,
	apply func() (fence.Record, fence.Refusal),
) (fence.Record, error) {
	w := r.w
	record, err := Call(ctx, p, w.store, operation, r.name, func() (fence.Record, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		e := e
		record, refusal := apply()
		e.Version = record.Version
		e.Stamp = record.Value.Stamp
		e.Value = record.Value.Data
		e.Refusal = refusal
		if refusal != 0 {
			e.Kind = history.Refused
			w.emit(e)
			return fence.Record{}, &RefusedError{refusal}
		}
		w.emit(e)
		return record, nil
	})
	if err == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		r.seen[p] = record
		goroutine := watchdog.GoroutineID()
		if _, hasRead := r.seenBy[goroutine]; hasRead || e.Kind == history.Read {
			r.seenBy[goroutine] = record
		}
	}
	return record, err
}

// event gives each grant of a process one intent, and all that it does under none another.
func (r *Resource) event(kind history.Kind, p *Process, id fence.GrantID, token fence.Token) history.Event {
	intent := fence.Intent(p.actor) + 1
	if id != 0 {
		intent = fence.Intent(len(r.w.setup.Actors)) + fence.Intent(id)
	}
	return history.Event{Kind: kind, Actor: p.actor, Intent: intent, Resource: r.id, Grant: id, Token: token}
}

// grantOf finds p's latest grant of r with that token, or zero. The zero token matches any.
func (w *World) grantOf(p *Process, r *Resource, token fence.Token) fence.GrantID {
	for i, g := range slices.Backward(w.grants) {
		if g.holder == p && g.resource == r && (token == 0 || g.token == token) {
			return fence.GrantID(i + 1)
		}
	}
	return 0
}

func (w *World) newGrant(p *Process, r *Resource, token fence.Token) fence.GrantID {
	w.grants = append(w.grants, grant{p, r, token, cmp.Or(p.lastServed, w.arrivals)})
	return fence.GrantID(len(w.grants))
}
