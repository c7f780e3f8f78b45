package spec

// These choices need Version 2. Unless its comment says otherwise, an empty one means its first value.

// Fence says where the token that a target checks comes from.
type Fence string

// The values of [Fence].
const (
	GrantFence Fence = "grant" // the grant, if the checks ask for a token
	OwnFence   Fence = "own"   // a counter in the record, which each read raises and the write must match
)

// Values lists what is allowed.
func (Fence) Values() []Fence {
	return []Fence{GrantFence, OwnFence}
}

// LeaseRelease says what a release compares before it frees a key.
type LeaseRelease string

// The values of [LeaseRelease].
const (
	ReleaseChecked LeaseRelease = "checked" // a value that is new for each claim
	ReleaseByName  LeaseRelease = "by-name" // the holder's name, which all its claims share
	ReleaseBlind   LeaseRelease = "blind"   // nothing
)

// Values lists what is allowed.
func (LeaseRelease) Values() []LeaseRelease {
	return []LeaseRelease{ReleaseChecked, ReleaseByName, ReleaseBlind}
}

// Renewal says what a renewal does once its grant has ended.
type Renewal string

// The values of [Renewal].
const (
	RenewalChecked   Renewal = "checked"  // it is refused
	RenewalBlind     Renewal = "blind"    // it extends whichever grant the key has, and succeeds
	RenewalRecreates Renewal = "recreate" // it takes the key again if that is free, and succeeds
)

// Values lists what is allowed.
func (Renewal) Values() []Renewal {
	return []Renewal{RenewalChecked, RenewalBlind, RenewalRecreates}
}

// Judge says whose clock decides that a lease has expired.
type Judge string

// The values of [Judge].
const (
	JudgedByCoordinator Judge = "coordinator" // the coordinator's, or what its system uses
	JudgedByClaimant    Judge = "claimant"    // the holder stores a time from its wall clock, and a claimant compares its own
)

// Values lists what is allowed.
func (Judge) Values() []Judge { return []Judge{JudgedByCoordinator, JudgedByClaimant} }

// TTLFrom says whose TTL a claimant waits out, where it times the holder's lease itself.
type TTLFrom string

// The values of [TTLFrom].
const (
	HoldersTTL   TTLFrom = "holder"   // the one that the holder has recorded
	ClaimantsTTL TTLFrom = "claimant" // its own setting
)

// Values lists what is allowed.
func (TTLFrom) Values() []TTLFrom { return []TTLFrom{HoldersTTL, ClaimantsTTL} }

// SetTTL says when a grant gets its expiry.
type SetTTL string

// The values of [SetTTL].
const (
	TTLWithClaim  SetTTL = "with-claim"  // as it is made
	TTLAfterClaim SetTTL = "after-claim" // from a second request
)

// Values lists what is allowed.
func (SetTTL) Values() []SetTTL { return []SetTTL{TTLWithClaim, TTLAfterClaim} }

// RenewFrom says where a renewal puts the deadline.
type RenewFrom string

// The values of [RenewFrom].
const (
	FromNow      RenewFrom = "now"      // a TTL after it arrives
	FromDeadline RenewFrom = "deadline" // one period of the heartbeat after the last deadline
)

// Values lists what is allowed.
func (RenewFrom) Values() []RenewFrom { return []RenewFrom{FromNow, FromDeadline} }

// Generations says what a release leaves of a key's count of grants.
type Generations string

// The values of [Generations].
const (
	GenerationsKept  Generations = "kept"  // the count goes on
	GenerationsReset Generations = "reset" // the record is deleted, and the count starts again
)

// Values lists what is allowed.
func (Generations) Values() []Generations { return []Generations{GenerationsKept, GenerationsReset} }

// Reads says how one of a coordinator's members answers a read.
type Reads string

// The values of [Reads].
const (
	LinearizableReads Reads = "linearizable" // only with a majority behind it
	LocalReads        Reads = "local"        // from its own copy, even if it is cut off
)

// Values lists what is allowed.
func (Reads) Values() []Reads { return []Reads{LinearizableReads, LocalReads} }

// CancelRenewals says what becomes of the heartbeat of a task that is asked to stop.
type CancelRenewals string

// The values of [CancelRenewals].
const (
	RenewalsGoOn CancelRenewals = "continue" // it goes on until the work has ended
	RenewalsStop CancelRenewals = "stop"     // it stops at the request
)

// Values lists what is allowed.
func (CancelRenewals) Values() []CancelRenewals { return []CancelRenewals{RenewalsGoOn, RenewalsStop} }
