package spec

// Client says what the built-in worker does where real clients differ. It needs Version 2. Unless its comment says
// otherwise, an empty choice means its first value.
type Client struct {
	OnClaimTimeout   OnTimeout
	OnRenewalTimeout OnTimeout
	OnCommitTimeout  OnCommitTimeout
	OnReleaseTimeout OnReleaseTimeout
	OnFailedRenewal  OnFailedRenewal
	OnLapseInQueue   OnLapseInQueue
	Renews           Renews
	CountsFrom       CountsFrom
	Clock            Clock
}

// These are the values of the choices in a [Client] whose names begin with On. Each choice allows some of them.
const (
	Resend       = "resend"        // it sends the request again
	Reread       = "reread"        // it reads, to find out where it stands
	GiveUp       = "give-up"       // it takes the request to have failed
	KeepRenewing = "keep-renewing" // it gives up, and its session goes on renewing the grant
	SkipWrite    = "skip-write"    // it lets its slow call end, and writes nothing
	Stop         = "stop"          // it breaks off its slow call, and writes nothing
	WorkOn       = "work-on"       // it goes on as if it held the grant
	ClaimAgain   = "claim-again"   // it takes a new grant, and goes on with what it had read
)

// OnTimeout is what a client does when a claim or a renewal gets no answer.
type OnTimeout string

// Values lists what is allowed.
func (OnTimeout) Values() []OnTimeout { return []OnTimeout{Resend, Reread, GiveUp} }

// OnCommitTimeout is what a client does when a commit gets no answer.
type OnCommitTimeout string

// Values lists what is allowed.
func (OnCommitTimeout) Values() []OnCommitTimeout { return []OnCommitTimeout{Reread, Resend, GiveUp} }

// OnReleaseTimeout is what a client does when a release gets no answer.
type OnReleaseTimeout string

// Values lists what is allowed.
func (OnReleaseTimeout) Values() []OnReleaseTimeout {
	return []OnReleaseTimeout{Resend, GiveUp, KeepRenewing}
}

// OnFailedRenewal is what a holder does when a renewal is refused, or given up.
type OnFailedRenewal string

// Values lists what is allowed.
func (OnFailedRenewal) Values() []OnFailedRenewal {
	return []OnFailedRenewal{SkipWrite, Stop, WorkOn, Reread, ClaimAgain}
}

// OnLapseInQueue is what a claimant does whose renewals fail while it waits. If it is empty, they never do.
type OnLapseInQueue string

// Values lists what is allowed.
func (OnLapseInQueue) Values() []OnLapseInQueue { return []OnLapseInQueue{ClaimAgain, WorkOn} }

// Renews says when the period of a heartbeat starts.
type Renews string

// The values of [Renews].
const (
	OnSchedule Renews = "on-schedule" // when a renewal is sent
	AfterReply Renews = "after-reply" // when it has been answered, or has timed out
)

// Values lists what is allowed.
func (Renews) Values() []Renews { return []Renews{OnSchedule, AfterReply} }

// CountsFrom says when a holder takes its lease to have begun. Empty leaves that to the system's own client.
type CountsFrom string

// The values of [CountsFrom].
const (
	FromRequest CountsFrom = "request" // when it asked
	FromReply   CountsFrom = "reply"   // when it heard
)

// Values lists what is allowed.
func (CountsFrom) Values() []CountsFrom { return []CountsFrom{FromRequest, FromReply} }

// Clock is the kind of clock on which a worker times its lease. Empty leaves that to the system's own client.
type Clock string

// The values of [Clock].
const (
	BootClock      Clock = "boot"      // it never jumps, and runs on while the host is suspended
	MonotonicClock Clock = "monotonic" // it never jumps, and stops while the host is suspended
	WallClock      Clock = "wall"      // it can jump
)

// Values lists what is allowed.
func (Clock) Values() []Clock { return []Clock{BootClock, MonotonicClock, WallClock} }

// Skew is a way in which the fault clock-skew strikes.
type Skew string

// The values of [Skew].
const (
	JumpAhead Skew = "jump-ahead"
	JumpBack  Skew = "jump-back"
	RunFast   Skew = "fast"
	RunSlow   Skew = "slow"
	Freeze    Skew = "freeze"
	// Suspend stops a worker's host. It strikes only where it is listed, or [Client.Clock] is set.
	Suspend Skew = "suspend"
)

// Values lists what is allowed.
func (Skew) Values() []Skew { return []Skew{JumpAhead, JumpBack, RunFast, RunSlow, Freeze, Suspend} }

// These are the values of [Fault.Who] that are not the name of one worker.
const (
	AnyWorker      = "workers"
	TheCoordinator = "coordinator"
)
