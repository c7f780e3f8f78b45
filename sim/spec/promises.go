package spec

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/invariants"
)

// The invariants that [Promises] turn on. docs/promises.md says how each is judged.
const (
	HonestLock     invariants.Name = "honest-lock"
	NoSilentGap    invariants.Name = "no-silent-gap"
	NoNeedlessLoss invariants.Name = "no-needless-loss"
	NoOrphanGrant  invariants.Name = "no-orphan-grant"
	BoundedOverlap invariants.Name = "bounded-overlap"
	BoundedVacancy invariants.Name = "bounded-vacancy"
	BoundedIdle    invariants.Name = "bounded-idle"
	BoundedPolling invariants.Name = "bounded-polling"
)

// Promises are what a lock promises beyond the safety of writes. Each is checked only if it is set.
type Promises struct {
	// HonestLock requires that a holder is told that it holds, has renewed or has lost a lock only if that is so.
	HonestLock bool `json:",omitzero"`
	// NoSilentGap requires that a holder hears of it when its grant has ended.
	NoSilentGap bool `json:",omitzero"`
	// NoNeedlessLoss requires that a holder keeps its lock for as long as it wants it, unless a fault is in the way.
	NoNeedlessLoss bool `json:",omitzero"`
	// MaxOrphan is how long a grant may last that its holder does not believe in.
	MaxOrphan *time.Duration `json:",omitzero"`
	// MaxOverlap is how long two running workers may both believe that they hold one lock.
	MaxOverlap *time.Duration `json:",omitzero"`
	// MaxVacancy is how long a lock that is wanted may be without a holder.
	MaxVacancy *time.Duration `json:",omitzero"`
	// MaxIdle is how long the workers may go without getting any work done.
	MaxIdle *time.Duration `json:",omitzero"`
	// MaxWaiterRequests is how many requests a worker that holds nothing may send in one second.
	MaxWaiterRequests *int `json:",omitzero"`
}

// Says gives the printed lines in which a program tells what its lock library has told it. A * matches any text, and
// what the last one matches names the lock.
type Says struct {
	Holds, Renewed, Lost, Done []string
}

// promise is one of the [Promises], with its key in a scenario file.
type promise struct {
	key       string
	invariant invariants.Name
	made      bool
	bound     *time.Duration
	// aboutBeliefs is set if it cannot be judged without knowing what the workers believe.
	aboutBeliefs bool
}

func (p *Promises) list() []promise {
	return []promise{
		{"honest_lock", HonestLock, p.HonestLock, nil, true},
		{"no_silent_gap", NoSilentGap, p.NoSilentGap, nil, true},
		{"no_needless_loss", NoNeedlessLoss, p.NoNeedlessLoss, nil, true},
		{"max_orphan", NoOrphanGrant, p.MaxOrphan != nil, p.MaxOrphan, true},
		{"max_overlap", BoundedOverlap, p.MaxOverlap != nil, p.MaxOverlap, true},
		{"max_vacancy", BoundedVacancy, p.MaxVacancy != nil, p.MaxVacancy, false},
		{"max_idle", BoundedIdle, p.MaxIdle != nil, p.MaxIdle, false},
		{"max_waiter_requests", BoundedPolling, p.MaxWaiterRequests != nil, nil, false},
	}
}

// Invariants lists those that the promises turn on.
func (p *Promises) Invariants() (names []invariants.Name) {
	for _, one := range p.list() {
		if one.made {
			names = append(names, one.invariant)
		}
	}
	return names
}

func (v *validation) promises() {
	isPrograms := len(v.Programs) > 0
	anySays := slices.ContainsFunc(v.Programs, func(p Program) bool { return len(p.Says.Holds) > 0 })
	for _, p := range v.Promises.list() {
		key := "promises." + p.key
		if !p.made {
			named := slices.Contains(v.Expect.Breaks, p.invariant)
			v.require(!named, "expect.breaks", string(p.invariant)+" is checked only with "+key)
			continue
		}
		v.require(v.Version >= 2, key, `this key needs "version: 2"`)
		v.require(!slices.Contains(v.Invariants.Except, p.invariant), key, "remove this, or else take "+
			string(p.invariant)+" out of invariants.except")
		if p.bound != nil {
			v.notNegative(key, *p.bound)
			v.require(!isPrograms || *p.bound < v.Duration, key, "no run is long enough to break this; raise duration")
		}
		if isPrograms {
			v.require(anySays || !p.aboutBeliefs, key, "this needs to know what a program believes; give one says.holds")
		} else {
			hasGrants := v.Contract == Leased || v.Contract == Lock
			v.require(hasGrants || p.invariant == BoundedIdle, key, "this needs contract: lease or contract: lock")
		}
	}
	if limit := v.Promises.MaxWaiterRequests; limit != nil {
		v.between("promises.max_waiter_requests", *limit, 1, 100_000)
	}
	for i, p := range v.Programs {
		v.says(item("programs", i)+".says", p.Says)
	}
}

func (v *validation) says(key string, s Says) {
	v.patterns(key+".holds", s.Holds)
	v.patterns(key+".renewed", s.Renewed)
	v.patterns(key+".lost", s.Lost)
	v.patterns(key+".done", s.Done)
	v.require(len(s.Holds) > 0 || len(s.Renewed)+len(s.Lost)+len(s.Done) == 0, key, "give holds as well")
	v.require(len(s.Holds) == 0 || v.Promises != Promises{}, key, "this has no effect without promises")
}
