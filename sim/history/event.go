package history

import (
	"time"

	"github.com/fencesim/fencesim/sim/fence"
)

// Event is one thing that happened. Each [Kind] says which fields it uses
// beyond At, Actor, Intent and Resource; the others are zero.
type Event struct {
	// At is true time since the run began, whatever any clock says.
	At time.Duration
	// Until is a later moment in true time: a deadline, an arrival, a fault's end.
	Until time.Duration

	Token fence.Token
	// Version and Value are the record's, after the event.
	Version fence.Version
	Value   int64
	// Expected is the version in the envelope, if [HasExpected] is set.
	Expected fence.Version

	// Actor is the worker that the event concerns, even if it took place at the
	// coordinator or at a target.
	Actor    Actor
	Intent   fence.Intent
	Resource fence.Resource
	Key      fence.Key
	// Grant numbers the grants of a run from 1, in the order they were made.
	Grant fence.GrantID
	// Stamp is the write that the record holds after the event, and Basis the
	// write that a commit's author had read. The initial value has stamp 0.
	Stamp, Basis uint32
	// Peer is the other party to a message or a fault.
	Peer Actor
	// Text indexes [Setup.Texts].
	Text int32

	Refusal fence.Refusal
	// Target indexes [Setup.Targets].
	Target  uint8
	Kind    Kind
	State   State
	Outcome Outcome
	Fault   Fault
	Site    Site
	Flags   Flags
}

// Fields is how many fields a merged value has.
const Fields = 4

// Field is the stamp of the proposal that last changed field i of a merged value.
func Field(value int64, i int) uint32 { return uint32(uint16(value >> (16 * i))) }

// Flags qualify an event.
type Flags uint8

// The flags.
const (
	// HasExpected: the write carried an expected version.
	HasExpected Flags = 1 << iota
	// Verifying: the read only checks whether an earlier commit took effect.
	Verifying
	// Compensating: the write undoes its intent's earlier write.
	Compensating
	// Reply: the message is the answer to a request.
	Reply
	// Copy: the message is a duplicate, or the answer to one.
	Copy
	// Lost: the message never arrives.
	Lost
	// Late: a fault holds the message back.
	Late
)

// Kind is the type of an event.
type Kind uint8

// The kinds of event.
const (
	// Granted: the coordinator made a grant. Key, Grant, Token; Until is the
	// promised deadline, or [fence.Forever].
	Granted Kind = iota
	// Renewed: the coordinator moved a grant's deadline to Until. Key, Grant, Token.
	Renewed
	// Released: the coordinator ended a grant at its holder's request. Key, Grant, Token.
	Released
	// Reclaimed: the coordinator took a grant back. Key, Grant, Token.
	Reclaimed
	// Forgotten: a failover lost a live grant. Key, Grant, Token. If Site is [ReleaseRequest], it was
	// Peer's release of another grant that deleted it. If it is [ClaimRequest], too few nodes of a quorum still
	// have its key.
	Forgotten

	// Read: a target served a read. Target, Grant, Token, Version, Value, Stamp.
	Read
	// Wrote: a target replaced a record. As Read, and Expected, Basis.
	Wrote
	// Added: a target added to a record, replacing nothing. As Wrote.
	Added
	// Merged: a target merged a proposal into a record; see [Field]. As Wrote.
	Merged
	// Touched: an empty write raised a record's version. Target, Version, Value, Stamp.
	Touched
	// Refused: a target refused the request that Site names. As Wrote, and Refusal.
	Refused
	// Deduplicated: a target recognised an idempotency key and did nothing. As Read.
	Deduplicated
	// Enqueued and Dequeued: a request entered and left a single writer's queue. Target.
	Enqueued
	Dequeued
	// Began and Ended: a target opened and closed a worker's transaction. Target.
	Began
	Ended
	// Effect: an intent took effect at Peer, outside the commit boundary.
	Effect

	// Assigned: a worker has a task that it must bring to an end.
	Assigned
	// Entered: a worker entered State. Grant, Token, and for [Committing] also
	// Target and Expected. [Proposed] begins an attempt; from [Claimed] on, the
	// worker believes that it holds the grant.
	Entered
	// WorkBegan and WorkEnded bracket a worker's guarded work. Grant.
	WorkBegan
	WorkEnded
	// Told: a worker received Refusal for the request that Site names. Grant, Target.
	Told
	// TimedOut: a worker gave up waiting for the answer to the request that Site names.
	TimedOut
	// LetGo: a worker stopped believing that it holds Grant.
	LetGo
	// StopRequested: a worker was asked to stop its task.
	StopRequested
	// LedgerOpened and LedgerClosed: a workflow was durably recorded as under
	// way, and then as wholly done or wholly undone.
	LedgerOpened
	LedgerClosed
	// Finished: a task ended, and showed Outcome.
	Finished
	// Died: a worker lost its memory, and Restarted: it came back as a new owner.
	Died
	Restarted

	// Struck: Fault struck at one of Actor's Sites. Peer is whom it hit, and
	// Until when it ends, if that is known. For [Alias], Key is the name used.
	Struck
	// Noted: users' code recorded Text.
	Noted
	// Settled: every fault has healed and nothing more will happen, so a task
	// that has not ended never will.
	Settled

	// Sent is a detail: a message about the request that Site names left Actor
	// for Peer, or with [Reply] left Peer for Actor. It arrives at Until.
	Sent
	// Held is a detail: Actor is held at Site until Until.
	Held
	// ClockSet is a detail: from now on Actor's clock reads Until, and advances
	// Value thousandths of a second in each true second.
	ClockSet
)

var kindNames = []string{
	"granted",
	"renewed",
	"released",
	"reclaimed",
	"forgotten",
	"read",
	"wrote",
	"added",
	"merged",
	"touched",
	"refused",
	"deduplicated",
	"enqueued",
	"dequeued",
	"began",
	"ended",
	"effect",
	"assigned",
	"entered",
	"work-began",
	"work-ended",
	"told",
	"timed-out",
	"let-go",
	"stop-requested",
	"ledger-opened",
	"ledger-closed",
	"finished",
	"died",
	"restarted",
	"struck",
	"noted",
	"settled",
	"sent",
	"held",
	"clock-set",
}

// Detail reports whether events of this kind only help to tell the story. No
// invariant reads them, and only a replay records them.
func (k Kind) Detail() bool { return k >= Sent }

// Commit reports whether events of this kind are accepted commits.
func (k Kind) Commit() bool { return k == Wrote || k == Added || k == Merged }

func (k Kind) String() string { return name(kindNames, k) }

// MarshalText gives the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(text []byte) error { return parse(kindNames, "event", text, k) }
