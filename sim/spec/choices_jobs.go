package spec

// These choices need Version 2. An empty one means its first value.

// Jobs says whose work a task does.
type Jobs string

// The values of [Jobs].
const (
	OwnJobs    Jobs = "own"    // its own: no other task does the same work
	SharedJobs Jobs = "shared" // each resource is one job, which any worker may take until a commit marks it done
)

// Values lists what is allowed.
func (Jobs) Values() []Jobs { return []Jobs{OwnJobs, SharedJobs} }

// EffectKey says what an outside effect's idempotency key is made from.
type EffectKey string

// The values of [EffectKey].
const (
	KeyedByJob     EffectKey = "job"     // the job, so that every attempt at it sends the same key
	KeyedByAttempt EffectKey = "attempt" // the attempt, so that only a resend has the same key
)

// Values lists what is allowed.
func (EffectKey) Values() []EffectKey { return []EffectKey{KeyedByJob, KeyedByAttempt} }
