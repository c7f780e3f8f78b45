// Package spec describes a scenario: a design, its workload, and the faults
// that it must survive. It is the typed form of a scenario file.
//
// Start from [Default] and change what differs. Fields may be added, so do not
// rely on their order.
package spec

import (
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
)

// Scenario is everything that a run depends on, but for its choices.
type Scenario struct {
	// Version is that of the file format. Version 1 is held as zero.
	Version int `json:",omitzero"`
	Name    string
	// About says in a line what the scenario shows.
	About string

	// Programs, if there are any, run against Servers in place of the design that the fields from Workers to Outcome
	// describe. Start from [DefaultPrograms].
	Programs []Program `json:",omitzero"`
	Servers  []Server  `json:",omitzero"`
	// Duration is how long the programs run before they get SIGTERM.
	Duration time.Duration `json:",omitzero"`
	// Finally is checked after each run of the programs.
	Finally []FinalCheck `json:",omitzero"`

	Workers int
	// Tasks is how many tasks each worker has.
	Tasks int
	// TasksAtOnce is how many of them its process runs side by side.
	TasksAtOnce int
	// Release names the build that the workers run.
	Release string
	// Groups sets some workers apart from the rest.
	Groups    []Group
	Resources []Resource
	// Worker runs the tasks in place of the built-in worker.
	Worker Command `json:",omitzero"`

	Contract    Contract
	Lease       Lease
	Transaction Transaction
	Queue       Queue
	Merge       Merge
	Coordinator Coordinator
	// Targets are written in order by every task. More than one makes a workflow.
	Targets  []Target
	Workflow Workflow
	Effects  Effects

	Read    ReadTime
	Work    Work
	Cancel  Cancel
	Retry   Retry
	Outcome Outcome
	Network Network

	// AllFaults injects every fault that can apply. Entries in Faults then only tune them.
	AllFaults bool
	Faults    []Fault
	// Script tells one run, step by step, in the sentences of docs/stories.md. If
	// it is not nil, it takes the place of the seed and of the faults.
	Script []Step

	Invariants Invariants
	Promises   Promises `json:",omitzero"`
	Expect     Expect
	// Failure is set if the script is a saved failure.
	Failure *Failure
}

// Failure says what a saved failure showed, and where it was found.
type Failure struct {
	Invariant invariants.Name
	Seed      string
}

// Step is one sentence of a script.
type Step string

// Group is a set of workers that differ from the rest. A zero field changes nothing.
type Group struct {
	// Workers names them: A, B and so on.
	Workers []string
	// Workflow is the name under which their metrics are reported.
	Workflow string
	// Contract can only be [CAS]: optimistic writers beside the grant holders.
	Contract     Contract
	Release      string
	Precondition Precondition
	TTL          time.Duration
	// BypassAdapter lets them call the API behind an adapter directly.
	BypassAdapter bool
}

// Resource is a real record.
type Resource struct {
	Name    string
	Aliases []string
	// Class is the name under which its metrics are reported.
	Class string
	// Count, above 1, makes that many resources, named NAME/1, NAME/2 and so on.
	Count int

	// Value is its initial value, unless it holds Text.
	Value int64
	Text  string
	// Version, Generation and HighestToken are where its counters start.
	Version, Generation, HighestToken uint64
	// Operations are what a task may do to it. With none, a task reads the value
	// and writes it back with one added.
	Operations []Operation
	// Min and Max are its own rule, checked after every commit. A worker that can
	// see from its read that its operation would break the rule writes nothing.
	Min, Max *int64
}

// Operation is "add N", which the target applies to whatever value it holds, or
// "set VALUE", which replaces it.
type Operation string

// Lease configures the grants of the lease contract.
type Lease struct {
	TTL time.Duration
	// RenewEvery is the period of the heartbeat. Zero means a fixed lease.
	RenewEvery time.Duration
	// ReapEvery is the period of the sweep that reclaims leases. Zero reclaims at the deadline.
	ReapEvery time.Duration
	// TouchOnReclaim makes a reclaim raise the version with an empty write.
	TouchOnReclaim bool
	// TrustClock makes a worker stop once its own clock says that less than Margin is left.
	TrustClock bool
	Margin     time.Duration
	Owner      Owner
}

// Transaction configures the transaction contract.
type Transaction struct {
	Isolation Isolation
	// WorkInside keeps the transaction open during the slow call. Otherwise the
	// worker plans on a snapshot, then opens a transaction and checks it.
	WorkInside bool
	// MaxHold is the limit for bounded-hold. Zero means none.
	MaxHold time.Duration
}

// Queue configures the queue contract.
type Queue struct {
	// Limit is how many requests may wait for each resource's writer, and Expiry
	// for how long. Zero means no bound.
	Limit  int
	Expiry time.Duration
	Order  Order
}

// Merge configures the merge contract.
type Merge struct {
	Strategy MergeStrategy
}

// Coordinator describes what makes the grants.
type Coordinator struct {
	System   System
	Failover Failover
	Keys     Keys
	// ClockRate is the natural speed of its clock: 1.1 is 10% fast.
	ClockRate float64
	// Token is for a named system.
	Token TokenSource
	// LockDelay keeps a key from everyone for that long after its lease has lapsed.
	LockDelay time.Duration
}

// Target describes where writes land.
type Target struct {
	Name      string
	System    System
	Placement Placement
	Checks    []Check
	// FencedReads makes a read present its token too.
	FencedReads bool
	// RequirePrecondition refuses a write that carries no expected version.
	RequirePrecondition bool
	// IdempotencyKeys makes it apply each intent once.
	IdempotencyKeys bool
	// ForgetsIntents makes a read show only whose write the record holds now. Otherwise it shows
	// whether the reader's own write ever landed, whatever has replaced it. It needs Version 2.
	ForgetsIntents bool `json:",omitzero"`
	// AppendOnly keeps every write, so that none replaces another.
	AppendOnly bool
	// Guard says how the checks are tied to the write, and Gap how long after
	// them it lands where the guard is not [Atomic].
	Guard Guard
	Gap   dist.Dist
	// Replicas, above 1, gives it copies that each check on their own. They
	// converge after ReplicationLag, and the last writer wins.
	Replicas       int
	ReplicationLag dist.Dist
	// ETag is for the systems http and s3.
	ETag ETag
	// Command holds the records in place of the built-in target.
	Command Command `json:",omitzero"`
}

// Workflow describes a task that writes several targets.
type Workflow struct {
	// Name is the name under which metrics are reported.
	Name string
	// Ledger records a workflow durably before its first write.
	Ledger    bool
	OnPartial OnPartial
}

// Effects describes what a task does outside the commit boundary, such as sending mail.
type Effects struct {
	Send Send
	// IdempotencyKeys makes the receiver act on each intent once.
	IdempotencyKeys bool
}

// Work is the slow call between the read and the commit.
type Work struct {
	Duration dist.Dist
	// SkipWrite is the chance that a worker decides that nothing needs writing.
	SkipWrite float64
	// Attempts is how often the call is tried under one grant. Each is cut off at
	// Timeout, if that is set, and Backoff doubles after each.
	Attempts         int
	Timeout, Backoff time.Duration
	// EquallySlow makes every attempt take as long as the first.
	EquallySlow bool
	// Batch is how many calls are made, one after another, under one grant.
	Batch int
}

// Cancel describes requests to stop a task during its slow call.
type Cancel struct {
	// Rate is the chance that a call gets one.
	Rate    float64
	Release CancelRelease
}

// Retry describes what a worker does after a failed attempt.
type Retry struct {
	// Attempts is the budget for one task, the first attempt included.
	Attempts int
	Backoff  time.Duration
	// Blind resubmits the old plan with the version that the refusal showed.
	Blind bool
	// WhenStale lets a stale owner claim again. Otherwise it ends its task.
	WhenStale bool
}

// Network describes every link.
type Network struct {
	Latency dist.Dist
	Timeout time.Duration
}

// Fault is a fault to inject. A nil or empty field takes the fault's default.
type Fault struct {
	Name history.Fault
	// Rate is the chance that it strikes each time that it could.
	Rate *float64
	// Size is how long it lasts.
	Size *dist.Dist
	// Budget is how often it may strike in one run.
	Budget *int
	// At confines it to some sites.
	At []history.Site
	// Calls confines it to your own calls and messages of these names: to the
	// message and its reply or, for a fault of a process, to the moment before.
	Calls []string
}

// Invariants changes which invariants are checked.
type Invariants struct {
	Also, Except []invariants.Name
}

// Expect is what the gate requires of the scenario.
type Expect struct {
	// Breaks lists the invariants that must be seen broken. Any other must hold.
	Breaks []invariants.Name
	// Seed is the pinned seed on which the breaks are looked for. Empty means the default seed.
	Seed string
	// Sees lists what must happen at least once, or else the search was vacuous.
	Sees []Sight
}
