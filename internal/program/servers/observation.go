package servers

import "time"

// An Observation is something that happened inside a server: a Held, Freed, Read, Write, Refused, LostWrites
// or Effect. A server reports them in the order in which they took effect, and only for the locks and records
// that the scenario names. It reports its state and nothing more. Whose grant a lock is, and what a write was
// based on, is for the judge to work out.
type Observation interface {
	observation()
}

// A RequestID names one request of one process. The run numbers requests from 1 as they are sent, and a server
// puts the number in what it reports. Zero means that no request was the cause.
type RequestID int

// Never is the deadline of a lock that does not expire.
const Never = time.Duration(1<<63 - 1)

// A Lock is a key, an advisory lock or a leased row.
type Lock struct {
	// Name is what the user calls it: "lock:orders:7", "advisory lock 7", "jobs 7".
	// Servers of one quorum use the same name.
	Name string
	// Resource is what the pattern's * matched, or the row's primary key. The lock guards the records with
	// the same Resource. It is empty if the pattern has no *, and the lock then guards every record.
	Resource string
}

// A Record is a key, a row or an object.
type Record struct {
	// Name is what the user calls it: "cache:7", "orders 7". It is unique within a server.
	Name string
	// Resource is what the pattern's * matched, or the row's primary key. It is empty if the pattern has no *.
	Resource string
}

// Held reports that a lock was made or changed, and now exists.
type Held struct {
	// Request made or changed the lock. For a waiter that reaches the head of a queue, it is the request
	// with which the waiter joined.
	Request RequestID
	Lock    Lock
	// Value tells one grant from the next: a key's value, or the other columns of a `leases` query.
	Value string
	// Deadline is when the lock expires, as time since the run began, or Never. It is zero if the server
	// cannot tell.
	Deadline time.Duration
	// Row is the Name of the record that holds this lock in its own columns, as in a job table, or empty.
	Row string
}

// Freed reports that a lock no longer exists. If one request writes a row and frees the lock in it, the Write
// comes first. A lock that has expired is reported before any later Held of it.
type Freed struct {
	Request RequestID // set if Cause is Deleted
	Lock    Lock
	Cause   Cause
	// At is when the lock expired, if that was before this report. Zero means now.
	At time.Duration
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

// Read reports that a request returned a record, or its absence, to its sender.
type Read struct {
	Request RequestID
	Record  Record
	// Statement is a few words for stories: "GET cache:7", "SELECT orders".
	Statement string
	// Missed is how many of the record's latest writes the read did not see, as under a snapshot.
	Missed int
}

// Write reports that a write landed, even if it left the value as it was. In a transaction that is at the
// commit. A request that changes only `fences` is no write. If the request also returns the record, a Read follows.
type Write struct {
	// Request carried the statement. It is not the one that carried the commit.
	Request RequestID
	Record  Record
	// Statement is a few words for stories: "SET cache:7", "UPDATE orders".
	Statement string
	// Fields are the columns or fields that it wrote, without `fences`. None means the whole record.
	Fields []string
	// Replaces are those of Fields whose new value takes no account of the old one. For a write of the whole
	// record that does so, it is {Whole}. It is empty for INCR, SET n = n + 1, and a script that reads first.
	Replaces []string
}

// Whole stands for every field of a record.
const Whole = "*"

// Refused reports a write that did not land: its condition failed, or it was rolled back. It breaks no rule.
// Stories tell it, and it shows that a check was put to the test.
type Refused struct {
	Request   RequestID
	Record    Record
	Statement string
}

// LostWrites reports that a failover or a restart undid a record's latest writes.
type LostWrites struct {
	Record Record
	Count  int
}

// Effect reports an action that must happen at most once. A request that an idempotency key absorbed is none.
type Effect struct {
	Request RequestID
	// Statement is the route: "POST /charges".
	Statement string
	// Field and Value are the `once_per` field and what the request had in it: "job", "7".
	Field string
	Value string
}

func (Held) observation()       {}
func (Freed) observation()      {}
func (Read) observation()       {}
func (Write) observation()      {}
func (Refused) observation()    {}
func (LostWrites) observation() {}
func (Effect) observation()     {}
