package monitor

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Facts is what a history has shown so far. Its slices are indexed by the
// numbers that events carry, and hold no pointers.
type Facts struct {
	Setup     *history.Setup
	Resources []Resource
	Grants    []Grant
	Intents   []Intent
	Actors    []Actor

	records []Record
	commits []commit
	// visits lists, in order, the reads and writes that were made under a grant at a target with a fence of its own.
	visits []visit
	// touched lists the resources to reset, so that a run costs nothing for
	// those that it never uses.
	touched []fence.Resource
}

// Resource is what is known of a real resource, whatever its names.
type Resource struct {
	// Latest is its newest grant.
	Latest fence.GrantID
	// Open starts the list of its grants that are neither released nor reclaimed.
	Open fence.GrantID
	// Working counts the workers inside guarded work on it.
	Working int32
	// HadEffect is set once any task on it has had its outside effect.
	HadEffect bool
	touched   bool
}

// Record is what is known of a resource at one target.
type Record struct {
	Version fence.Version
	Value   int64
	// Accepted is the highest token that has written it, and Seen the highest
	// that has read or written it.
	Accepted, Seen fence.Token
	// Stamp, Intent and Author describe the write that it holds.
	Stamp  uint32
	Intent fence.Intent
	Author history.Actor
	// Visitor is the newest grant that has read or written it.
	Visitor fence.GrantID

	lastCommit  int32
	maxExpected fence.Version
}

type commit struct {
	expected fence.Version
	actor    history.Actor
	previous int32
}

type visit struct {
	grant    fence.GrantID
	resource fence.Resource
	target   uint8
	read     bool
}

// Grant is what is known of a grant.
type Grant struct {
	// Until is its promised deadline, and Since when its Status began.
	Until, Since time.Duration
	Token        fence.Token
	Actor        history.Actor
	Resource     fence.Resource
	Key          fence.Key
	// Next is the next older grant in its resource's Open list.
	Next fence.GrantID
	// Status is the coordinator's last word: Granted, Released, Reclaimed or Forgotten.
	Status history.Kind
	// LostAt is, for one that is Forgotten, the request that took it away: a release of another grant, or a claim that
	// too few nodes still have. It is zero after a failover.
	LostAt history.Site
	// LetGo is set once its holder no longer believes in it.
	LetGo bool
}

// Intent is what is known of a task. Masks have a bit for each target.
type Intent struct {
	Actor    history.Actor
	Resource fence.Resource
	// StaleGrant is the last grant of which its worker was told that it is dead.
	StaleGrant fence.GrantID
	// Attempts and Refusals count from the last restart of its worker.
	Attempts, Refusals int32
	// Told is the last refusal that its worker received in this attempt.
	Told fence.Refusal
	// InEffect masks the targets that hold its write, Landed those that ever
	// did, and Unread those that refused it and have not been read since.
	InEffect, Landed, Unread uint8
	Outcome                  history.Outcome

	Assigned, Finished, LedgerOpen, HadEffect bool
}

// Actor is what is known of a worker.
type Actor struct {
	// Began is when its transaction opened, if InTransaction.
	Began  time.Duration
	Intent fence.Intent
	// WorkingOn is the resource of its guarded work, if Working.
	WorkingOn                    fence.Resource
	Dead, Working, InTransaction bool
}

func newFacts(setup *history.Setup) Facts {
	return Facts{
		Setup:     setup,
		Resources: make([]Resource, len(setup.Resources)),
		Actors:    make([]Actor, len(setup.Actors)),
		records:   make([]Record, len(setup.Resources)*len(setup.Targets)),
		commits:   make([]commit, 1),
	}
}

func (f *Facts) reset() {
	for _, r := range f.touched {
		f.Resources[r] = Resource{}
	}
	clear(f.Actors)
	f.touched = f.touched[:0]
	f.Grants = f.Grants[:0]
	f.Intents = f.Intents[:0]
	f.commits = f.commits[:1]
	f.visits = f.visits[:0]
}

// CopyFrom makes f an independent copy of other.
func (f *Facts) CopyFrom(other *Facts) {
	f.Resources = append(f.Resources[:0], other.Resources...)
	f.Grants = append(f.Grants[:0], other.Grants...)
	f.Intents = append(f.Intents[:0], other.Intents...)
	f.Actors = append(f.Actors[:0], other.Actors...)
	f.records = append(f.records[:0], other.records...)
	f.commits = append(f.commits[:0], other.commits...)
	f.visits = append(f.visits[:0], other.visits...)
	f.touched = append(f.touched[:0], other.touched...)
}

// Record is the state of a resource at a target.
func (f *Facts) Record(r fence.Resource, target uint8) *Record {
	return &f.records[int(r)*len(f.Setup.Targets)+int(target)]
}

// Live reports whether a grant is live at true time now.
func (f *Facts) Live(id fence.GrantID, now time.Duration) bool {
	g := &f.Grants[id]
	return g.Status == history.Granted || g.Status == history.Forgotten && !g.LetGo && now < g.Until
}

// Ended reports whether a grant has been released or reclaimed.
func (f *Facts) Ended(id fence.GrantID) bool {
	return f.Grants[id].Status == history.Released || f.Grants[id].Status == history.Reclaimed
}

// CommittedAgainst finds who has already had a commit accepted against a version.
func (f *Facts) CommittedAgainst(r *Record, expected fence.Version) (history.Actor, bool) {
	if expected <= r.maxExpected {
		for i := r.lastCommit; i != 0; i = f.commits[i].previous {
			if f.commits[i].expected == expected {
				return f.commits[i].actor, true
			}
		}
	}
	return 0, false
}

// VisitorSinceRead is the newest grant that has been to an event's record since the event's own grant last read that.
// It is known only at a target with a fence of its own.
func (f *Facts) VisitorSinceRead(e *history.Event) (newest fence.GrantID) {
	for _, v := range slices.Backward(f.visits) {
		if v.resource != e.Resource || v.target != e.Target {
			continue
		}
		if v.grant == e.Grant && v.read {
			break
		}
		newest = max(newest, v.grant)
	}
	return newest
}

// Whole is the mask of every target that a task of the actor writes.
func (f *Facts) Whole(a history.Actor) uint8 { return 1<<max(f.Setup.Actors[a].Steps, 1) - 1 }

// Name is an actor's name.
func (f *Facts) Name(a history.Actor) string { return f.Setup.Actors[a].Name }

// Place names the record that an event concerns.
func (f *Facts) Place(e *history.Event) string {
	if len(f.Setup.Targets) > 1 {
		return f.Setup.Resources[e.Resource].Name + " at " + f.Setup.Targets[e.Target].Name
	}
	return f.Setup.Resources[e.Resource].Name
}
