package spec

// System names a real coordinator or target; package systems lists them.
type System string

// Generic is the system that promises just what the scenario's other keys say.
const Generic System = "generic"

// Contract is the rule by which workers share a resource.
type Contract string

// The values of [Contract].
const (
	Leased        Contract = "lease"       // a grant that lapses
	Lock          Contract = "lock"        // a grant that never lapses
	CAS           Contract = "cas"         // no grant; compare and swap
	Transactional Contract = "transaction" // a transaction, retried whole
	Queued        Contract = "queue"       // one writer behind a queue
	Partitioned   Contract = "partition"   // each resource belongs to one worker
	Merging       Contract = "merge"       // proposals that the target merges
)

// Values lists what is allowed.
func (Contract) Values() []Contract {
	return []Contract{Leased, Lock, CAS, Transactional, Queued, Partitioned, Merging}
}

// Placement says whether a target shares the coordinator's state.
type Placement string

// The values of [Placement].
const (
	Colocated Placement = "colocated" // it does
	Remote    Placement = "remote"    // it sees only the tokens brought to it
)

// Values lists what is allowed.
func (Placement) Values() []Placement {
	return []Placement{Colocated, Remote}
}

// Check is something that a target verifies before it accepts a write.
type Check string

// The values of [Check].
const (
	CheckVersion      Check = "version"       // the version is the one that was read
	CheckGeneration   Check = "generation"    // the token is the current generation
	CheckHighestToken Check = "highest-token" // no higher token has been seen
	CheckOwner        Check = "owner"         // nobody has claimed since, even if the lease has lapsed. It needs Version 2
)

// Values lists what is allowed.
func (Check) Values() []Check {
	return []Check{CheckVersion, CheckGeneration, CheckHighestToken, CheckOwner}
}

// Guard says how a target's checks are tied to its write.
type Guard string

// The values of [Guard].
const (
	Atomic       Guard = "atomic"         // in one step
	CheckThenAct Guard = "check-then-act" // other requests can come between them
	Adapter      Guard = "adapter"        // a single adapter checks, and calls an API that checks nothing, one request at a time
	Subquery     Guard = "subquery"       // PostgreSQL reads the generation from a snapshot, and checks only the version again when it writes
)

// Values lists what is allowed.
func (Guard) Values() []Guard {
	return []Guard{Atomic, CheckThenAct, Adapter, Subquery}
}

// Failover says what a coordinator's replacement remembers.
type Failover string

// The values of [Failover].
const (
	Durable Failover = "durable" // everything
	Lossy   Failover = "lossy"   // all but the latest grant of each key
)

// Values lists what is allowed.
func (Failover) Values() []Failover {
	return []Failover{Durable, Lossy}
}

// Keys says how a coordinator treats the names of a resource.
type Keys string

// The values of [Keys].
const (
	Canonical Keys = "canonical" // as one key
	AsGiven   Keys = "as-given"  // as a key each
)

// Values lists what is allowed.
func (Keys) Values() []Keys {
	return []Keys{Canonical, AsGiven}
}

// Owner says whom a grant belongs to.
type Owner string

// The values of [Owner].
const (
	OwnerTask    Owner = "task"    // the task that claimed it
	OwnerProcess Owner = "process" // every task in that process
)

// Values lists what is allowed.
func (Owner) Values() []Owner {
	return []Owner{OwnerTask, OwnerProcess}
}

// ReadTime says when a grant holder reads.
type ReadTime string

// The values of [ReadTime].
const (
	AfterClaim ReadTime = "after-claim" // in a request of its own
	WithClaim  ReadTime = "with-claim"  // the grant carries the value and version
)

// Values lists what is allowed.
func (ReadTime) Values() []ReadTime {
	return []ReadTime{AfterClaim, WithClaim}
}

// Precondition says what a worker puts in its envelope.
type Precondition string

// The values of [Precondition].
const (
	Sent    Precondition = "sent"    // its version and token
	Omitted Precondition = "omitted" // neither
	Garbled Precondition = "garbled" // one of them with a digit too many
)

// Values lists what is allowed.
func (Precondition) Values() []Precondition {
	return []Precondition{Sent, Omitted, Garbled}
}

// Isolation is a transaction's isolation level.
type Isolation string

// The values of [Isolation].
const (
	Serializable  Isolation = "serializable"   // a commit fails if its read is out of date
	ReadCommitted Isolation = "read-committed" // only the target's checks apply
	// RepeatableRead is PostgreSQL's, where a commit fails if its row has changed since it was read.
	RepeatableRead Isolation = "repeatable-read"
)

// Values lists what is allowed.
func (Isolation) Values() []Isolation {
	return []Isolation{Serializable, ReadCommitted, RepeatableRead}
}

// Order says which request a single writer takes next.
type Order string

// The values of [Order].
const (
	FIFO Order = "fifo" // the oldest
	LIFO Order = "lifo" // the newest
	Fair Order = "fair" // the oldest of the next workflow in turn
)

// Values lists what is allowed.
func (Order) Values() []Order {
	return []Order{FIFO, LIFO, Fair}
}

// MergeStrategy says how a proposal is merged.
type MergeStrategy string

// The values of [MergeStrategy].
const (
	ByField   MergeStrategy = "fields"  // field by field; a clash goes to a person
	BySummary MergeStrategy = "summary" // the author's whole view replaces the record
)

// Values lists what is allowed.
func (MergeStrategy) Values() []MergeStrategy {
	return []MergeStrategy{ByField, BySummary}
}

// OnPartial says what a worker does with a workflow that is half done.
type OnPartial string

// The values of [OnPartial].
const (
	Complete   OnPartial = "complete"   // it claims again and writes the rest
	Compensate OnPartial = "compensate" // it claims again and undoes its writes
	Leave      OnPartial = "leave"      // it stops
)

// Values lists what is allowed.
func (OnPartial) Values() []OnPartial {
	return []OnPartial{Complete, Compensate, Leave}
}

// Send says when a task's outside effect is sent.
type Send string

// The values of [Send].
const (
	NoEffects        Send = "none"          // there is none
	SendBeforeCommit Send = "before-commit" // by the worker, before it commits
	SendAfterCommit  Send = "after-commit"  // by the worker, once it has committed
	Outbox           Send = "outbox"        // by the target, from a record made with the commit
)

// Values lists what is allowed.
func (Send) Values() []Send {
	return []Send{NoEffects, SendBeforeCommit, SendAfterCommit, Outbox}
}

// CancelRelease says when a task that is asked to stop gives up its grant.
type CancelRelease string

// The values of [CancelRelease].
const (
	AfterStop CancelRelease = "after-stop" // once its work has ended, and it writes nothing
	AtOnce    CancelRelease = "at-once"    // at the request, while its work runs on to its commit
)

// Values lists what is allowed.
func (CancelRelease) Values() []CancelRelease {
	return []CancelRelease{AfterStop, AtOnce}
}

// Outcome says where the status that a task shows comes from.
type Outcome string

// The values of [Outcome].
const (
	Verified        Outcome = "verified"         // from the target; it is unknown while a commit may be in flight
	AssumeCommitted Outcome = "assume-committed" // a commit that timed out is taken to have landed
	AssumeFailed    Outcome = "assume-failed"    // a commit that a reread does not find is taken to have failed
)

// Values lists what is allowed.
func (Outcome) Values() []Outcome {
	return []Outcome{Verified, AssumeCommitted, AssumeFailed}
}
