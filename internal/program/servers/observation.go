package servers

import "time"

// An Observation is something that happened inside a server, to the locks and records that the scenario names. A server
// reports its state and nothing more, in the order in which it changed. Whose grant a lock is, and what a write was
// based on, is for the judge to work out.
type Observation interface {
	observation()
}

// Named is a lock or a record.
type Named struct {
	// Name is what the user calls it: "lock:orders:7", "advisory lock 7", "orders 7".
	Name string
	// Pattern is the entry of `locks` or `records` that it falls under. Servers with one pattern of locks are a quorum.
	Pattern string
	// Resource is what the pattern's * matched, or the row's primary key. A lock guards the records that have the same.
	// It is empty if the pattern has no *, and such a lock guards every record.
	Resource string
}

// Held reports that a lock was made or changed, and now exists.
type Held struct {
	// Request made or changed the lock. For a waiter that reaches the head of a queue, it is the one with which the
	// waiter joined. It can be nil if only the deadline has moved.
	Request *Request
	Lock    Named
	// Value tells one grant from the next: a key's value, or the other columns of a `leases` query.
	Value string
	// Deadline is when the lock expires, or Never.
	Deadline time.Duration
	// Overwrote is set if the request stored Value without a look at what was there, which may have been the same.
	Overwrote bool
	// Undone is set if a failover has put back an earlier value or deadline. Request is then nil.
	Undone bool
	// Row is the Name of the record that has this lock in its own columns, as in a job table, or empty.
	Row string
}

// Freed reports that a lock no longer exists. If one request writes a row and frees the lock in it, the Write is first.
type Freed struct {
	// Request is set if Cause is Deleted.
	Request *Request
	Lock    Named
	Cause   Cause
}

// A Cause is why a lock no longer exists.
type Cause uint8

// The causes.
const (
	Deleted      Cause = iota // a request removed it: the holder's, or anyone else's
	Expired                   // its time ran out
	Disconnected              // the session that held it ended
	Lost                      // a failover or a restart forgot it
)

// Dequeued reports that a waiter's place in the queue for a lock has expired.
type Dequeued struct {
	// Request is the one with which it joined.
	Request *Request
	Lock    Named
}

// Access is one request's use of a record.
type Access struct {
	// Request carried the statement. In a transaction it is not the one that carried the commit.
	Request *Request
	Record  Named
	// Statement is a few words for stories: "GET cache:7", "SELECT orders".
	Statement string
}

// Read reports that a request returned a record, or its absence, to its sender.
type Read struct {
	Access
	// Missed is how many of the record's latest writes the read did not see, as under a snapshot.
	Missed int
	// Fenced is set if the same request also set a fence.
	Fenced bool
	// Uncommitted is set if its transaction has set a fence of the record, and may yet be rolled back.
	Uncommitted bool
}

// Committed reports that the fence of an Uncommitted read has landed.
type Committed struct{ Access }

// Write reports that a write landed. In a transaction that is at the commit. A request that changes only `fences` is no
// write. If the request also returns the record, a Read follows.
type Write struct {
	Access
	// Fields are the columns or fields that it wrote, without `fences`, or Whole.
	Fields []string
	// Replaces are those of Fields whose new value takes no account of the old one. It is empty for INCR, SET n = n + 1,
	// and a script that reads first.
	Replaces []string
	// Unchanged is set if it left the record as it was.
	Unchanged bool
}

// Whole stands for every field of a record.
const Whole = "*"

// Refused reports a write that did not land: its condition failed, or it was rolled back.
type Refused struct{ Access }

// LostWrites reports that a failover or a restart undid a record's latest writes.
type LostWrites struct {
	Record Named
	Count  int
}

// Effect reports an action that must happen at most once. A request that an idempotency key absorbed is Repeated.
type Effect struct {
	Request *Request
	// Resource is what the request had in its `once_per` field, and Subject that with the field's name: "job 7".
	Resource, Subject string
	Repeated          bool
}

// Unnamed reports a key or a row that looks like a lock. It matters only if nothing is ever Held.
type Unnamed struct{ Key string }

func (Held) observation()       {}
func (Freed) observation()      {}
func (Dequeued) observation()   {}
func (Read) observation()       {}
func (Committed) observation()  {}
func (Write) observation()      {}
func (Refused) observation()    {}
func (LostWrites) observation() {}
func (Effect) observation()     {}
func (Unnamed) observation()    {}
