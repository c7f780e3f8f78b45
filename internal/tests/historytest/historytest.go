// Package historytest builds histories by hand, for the tests of what reads them.
package historytest

import (
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// The actors of every history here.
const (
	A history.Actor = iota
	B
	Coordinator
	Target
)

// Hop is how long a message takes, and TTL how long a lease lasts.
const (
	Hop = 50 * time.Millisecond
	TTL = 30 * time.Second
)

// Builder appends events in the order of its calls. Now is the time of the next.
type Builder struct {
	history.History
	Now time.Duration

	grants  fence.GrantID
	version fence.Version
	// carries is what each worker puts on its events.
	carries [2]history.Event
}

// New starts a history of one record at version 7 and generation 2.
func New() *Builder {
	worker := func(name string) history.ActorInfo {
		return history.ActorInfo{Name: name, Release: "r1", Tokens: true, Versions: true}
	}
	return &Builder{version: 7, History: history.History{Setup: history.Setup{
		Actors: []history.ActorInfo{
			worker("A"),
			worker("B"),
			{Name: "coordinator", Role: history.Coordinator},
			{Name: "target", Role: history.Target},
		},
		Resources: []history.ResourceInfo{{Name: "orders/4412", Version: 7, Generation: 2}},
		Keys:      []string{"orders/4412"},
		Targets:   []history.TargetInfo{{Name: "target", Actor: Target}},
	}}}
}

// Add appends an event of a worker's, under its intent and its grant.
func (b *Builder) Add(who history.Actor, e history.Event) {
	c := &b.carries[who]
	e.At = b.Now
	e.Actor = who
	e.Intent = c.Intent
	e.Grant = c.Grant
	e.Token = c.Token
	e.Version = b.version
	b.Events = append(b.Events, e)
}

// Send appends a message, and waits for it to arrive unless a fault touched it.
func (b *Builder) Send(who, peer history.Actor, site history.Site, flags history.Flags) {
	b.Add(who, history.Event{Kind: history.Sent, Peer: peer, Site: site, Flags: flags, Until: b.Now + Hop})
	if flags&^history.Reply == 0 {
		b.Now += Hop
	}
}

// Enter appends a change of state.
func (b *Builder) Enter(who history.Actor, state history.State) {
	b.Add(who, history.Event{Kind: history.Entered, State: state})
}

// Claim gives a worker a task and a grant, and has it read.
func (b *Builder) Claim(who history.Actor) {
	b.grants++
	b.carries[who] = history.Event{Intent: fence.Intent(b.grants)}
	b.Add(who, history.Event{Kind: history.Assigned})
	b.Enter(who, history.Proposed)
	b.Send(who, Coordinator, history.ClaimRequest, 0)
	b.carries[who].Grant = b.grants
	b.carries[who].Token = fence.Token(b.grants + 2)
	b.Add(who, history.Event{Kind: history.Granted, Until: b.Now + TTL})
	b.Send(who, Coordinator, history.ClaimRequest, history.Reply)
	b.Enter(who, history.Claimed)
	b.Send(who, Target, history.ReadRequest, 0)
	b.Add(who, history.Event{Kind: history.Read})
	b.carries[who].Expected = b.version
	b.Send(who, Target, history.ReadRequest, history.Reply)
}

// Commit sends a worker's write, which lands unless a refusal is given.
func (b *Builder) Commit(who history.Actor, refusal fence.Refusal) {
	b.Add(
		who,
		history.Event{
			Kind:     history.Entered,
			State:    history.Committing,
			Flags:    history.HasExpected,
			Expected: b.carries[who].Expected,
		},
	)
	b.Send(who, Target, history.CommitRequest, 0)
	b.Arrive(who, refusal)
	b.Send(who, Target, history.CommitRequest, history.Reply)
	if refusal == 0 {
		b.Enter(who, history.Committed)
		b.Finish(who, history.OutcomeCommitted)
		return
	}
	b.Add(who, history.Event{Kind: history.Told, Site: history.CommitRequest, Refusal: refusal})
	b.Enter(who, history.StaleOwner)
	b.Finish(who, history.OutcomeStaleOwner)
}

// Arrive is a write reaching the target.
func (b *Builder) Arrive(who history.Actor, refusal fence.Refusal) {
	e := history.Event{
		Kind:     history.Refused,
		Site:     history.CommitRequest,
		Refusal:  refusal,
		Flags:    history.HasExpected,
		Expected: b.carries[who].Expected,
	}
	if refusal == 0 {
		e.Kind = history.Wrote
		b.version++
	}
	b.Add(who, e)
}

// Finish ends a worker's task, and releases its grant if that is the latest.
func (b *Builder) Finish(who history.Actor, outcome history.Outcome) {
	b.Add(who, history.Event{Kind: history.LetGo})
	if b.carries[who].Grant == b.grants {
		b.Send(who, Coordinator, history.ReleaseRequest, 0)
		b.Add(who, history.Event{Kind: history.Released})
		b.Send(who, Coordinator, history.ReleaseRequest, history.Reply)
	}
	b.Add(who, history.Event{Kind: history.Finished, Outcome: outcome})
}

// Zombie appends the story in which A's 90s call outlasts its lease and B has
// nothing to write. A's write then lands, unless a refusal is given.
func (b *Builder) Zombie(refusal fence.Refusal) *Builder {
	start := b.Now
	b.Claim(A)
	b.Add(A, history.Event{Kind: history.WorkBegan})
	end := b.Now + 90*time.Second
	b.Now = start + Hop + TTL
	b.Add(A, history.Event{Kind: history.Reclaimed})
	b.Claim(B)
	b.Add(B, history.Event{Kind: history.WorkBegan})
	b.Now += 4 * time.Second
	b.Add(B, history.Event{Kind: history.WorkEnded})
	b.Finish(B, history.OutcomeSkipped)
	b.Now = end
	b.Add(A, history.Event{Kind: history.WorkEnded})
	b.Enter(A, history.Prepared)
	b.Commit(A, refusal)
	return b
}

// Last is the index of the last event of a kind, or -1.
func (b *Builder) Last(kind history.Kind) int {
	i := len(b.Events) - 1
	for i >= 0 && b.Events[i].Kind != kind {
		i--
	}
	return i
}

// Hostile is a name that is syntax in HTML, XML, Markdown, Mermaid, a CI log, a
// terminal and a shell.
const Hostile = "</script><img src=x onerror=alert(1)>]]> a|b\n::error::x ##[error]y \x1b[31m `z` $(id) %0A; \"q' \xff\uffff"
