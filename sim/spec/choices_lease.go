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
