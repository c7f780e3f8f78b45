package history

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
)

// State is where a worker stands in its task.
type State uint8

// The states. The zero State is none of them.
const (
	Proposed State = iota + 1
	Claimed
	Prepared
	Committing
	Committed
	Conflicted
	StaleOwner
	ReconciliationRequired
)

var stateNames = []string{
	"",
	"PROPOSED",
	"CLAIMED",
	"PREPARED",
	"COMMITTING",
	"COMMITTED",
	"CONFLICTED",
	"STALE_OWNER",
	"RECONCILIATION_REQUIRED",
}

func (s State) String() string { return name(stateNames, s) }

// MarshalText gives the state's name.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads the name of a state.
func (s *State) UnmarshalText(text []byte) error { return parse(stateNames, "state", text, s) }

// Outcome is the status that a finished task shows to whoever asked for it.
type Outcome uint8

// The outcomes. All but OutcomeWaiting, OutcomeCommitted and OutcomeUnknown
// promise that the task's write is not in effect and never will be.
const (
	OutcomeWaiting Outcome = iota
	OutcomeCommitted
	OutcomeUnknown
	OutcomeConflict
	OutcomeStaleOwner
	OutcomeSkipped
	OutcomeFailed
	OutcomeRejected
	OutcomeCancelled
	OutcomeManualMerge
	OutcomeCompensated
)

var outcomeNames = []string{
	"waiting",
	"committed",
	"unknown",
	"conflict",
	"stale-owner",
	"skipped",
	"failed",
	"rejected",
	"cancelled",
	"manual-merge",
	"compensated",
}

func (o Outcome) String() string { return name(outcomeNames, o) }

// MarshalText gives the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads the name of an outcome.
func (o *Outcome) UnmarshalText(text []byte) error { return parse(outcomeNames, "outcome", text, o) }

// Fault names something that goes wrong.
type Fault uint8

// The faults. The zero Fault is none of them.
const (
	Delay Fault = iota + 1
	Reorder
	Duplicate
	ResponseLoss
	Crash
	LeaseExpiry
	ClockSkew
	Failover
	Alias
	Partition
	Stall
)

var faultNames = []string{
	"",
	"delay",
	"reorder",
	"duplicate",
	"response-loss",
	"crash",
	"lease-expiry",
	"clock-skew",
	"failover",
	"alias",
	"partition",
	"stall",
}

func (f Fault) String() string { return name(faultNames, f) }

// MarshalText gives the fault's name.
func (f Fault) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads the name of a fault.
func (f *Fault) UnmarshalText(text []byte) error { return parse(faultNames, "fault", text, f) }

// Site is a place in a task: a point where a worker can be held, its work, or
// one of its requests.
type Site uint8

// The sites. The zero Site is none of them.
const (
	// The six boundaries.
	AfterClaim Site = iota + 1
	AfterRead
	AfterPlan
	BeforeCommit
	AfterAccept
	BeforeAck

	// With these, there is a place to hold a worker before every request.
	AtStart
	BeforeReread
	BeforeRelease

	// InWork is the slow call.
	InWork

	ClaimRequest
	RenewRequest
	ReleaseRequest
	ReadRequest
	RereadRequest
	CommitRequest
	BeginRequest
	RollbackRequest
	EffectRequest
	// UserRequest is a call or a message of the user's own.
	UserRequest
	// BeforeCall is the place to hold a process before one of those, or before its guarded work.
	BeforeCall
	// InQueue is where a claimant waits for its turn.
	InQueue
)

var siteNames = []string{
	"", "after-claim", "after-read", "after-plan", "before-commit", "after-accept", "before-ack",
	"at-start", "before-reread", "before-release", "in-work",
	"claim", "renewal", "release", "read", "reread", "commit", "begin", "rollback", "effect", "request", "before-call",
	"in-queue",
}

// Boundary reports whether the site is one of the six boundaries.
func (s Site) Boundary() bool { return s >= AfterClaim && s <= BeforeAck }

// Request reports whether the site is a request.
func (s Site) Request() bool { return s >= ClaimRequest && s <= UserRequest }

func (s Site) String() string { return name(siteNames, s) }

// MarshalText gives the site's name.
func (s Site) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads the name of a site.
func (s *Site) UnmarshalText(text []byte) error { return parse(siteNames, "site", text, s) }

var roleNames = []string{"worker", "coordinator", "target", "service"}

func (r Role) String() string { return name(roleNames, r) }

// MarshalText gives the role's name.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads the name of a role.
func (r *Role) UnmarshalText(text []byte) error { return parse(roleNames, "role", text, r) }

func name[T ~uint8](names []string, v T) string {
	if int(v) < len(names) {
		return names[v]
	}
	return strconv.Itoa(int(v))
}

func parse[T ~uint8](names []string, what string, word []byte, into *T) error {
	if i := slices.Index(names, string(word)); i >= 0 && len(word) > 0 {
		*into = T(i)
		return nil
	}
	known := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == "" })
	if near := text.Suggest(string(word), known); near != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, word, near)
	}
	return fmt.Errorf("unknown %s %q; use one of %s", what, word, strings.Join(known, ", "))
}
