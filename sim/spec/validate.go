package spec

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
)

// Limits on the size of a scenario; docs/limits.md gives the reasons.
const (
	maxWorkers   = 10_000
	maxTasks     = 1_000_000 // of all workers together
	maxResources = 1_000_000
	maxTargets   = 4
	maxReplicas  = 8
	maxAttempts  = 1_000
	maxBatch     = 10_000
	maxSteps     = 100_000
	// maxMergeWrites keeps every stamp within a field of 16 bits.
	maxMergeWrites = 20_000
)

// Error is a mistake in a scenario.
type Error struct {
	// Key is the place of the mistake as a scenario file spells it, such as
	// "lease.ttl" or "targets[1].checks[0]". A lone target is "target".
	Key   string
	Cause string
}

func (e *Error) Error() string { return e.Key + ": " + e.Cause }

// Validate returns an [*Error] for the first value that is out of range or that
// contradicts another.
func (s *Scenario) Validate() error {
	v := validation{Scenario: s}
	parts := []func(){
		v.programKeys, v.servers, v.programs, v.workload, v.resources, v.grants, v.contracts, v.targets, v.work,
		v.groups, v.faults, v.script, v.commands, v.expectations,
	}
	for _, part := range parts {
		part()
		if v.first != nil {
			return v.first
		}
	}
	return nil
}

type validation struct {
	*Scenario
	first *Error
}

// require records a mistake at key unless ok.
func (v *validation) require(ok bool, key, cause string) {
	if !ok && v.first == nil {
		v.first = &Error{key, cause}
	}
}

func (v *validation) between(key string, n, lo, hi int) {
	if n < lo || n > hi {
		v.require(false, key, fmt.Sprintf("%d is out of range; use %s to %s", n, text.Number(lo), text.Number(hi)))
	}
}

func (v *validation) chance(key string, p float64) {
	v.require(p >= 0 && p <= 1, key, fmt.Sprintf("%v is not a chance; use 0 to 1", p))
}

func (v *validation) notNegative(key string, d time.Duration) {
	v.require(d >= 0, key, "a length of time cannot be negative")
}

func oneOf[T ~string](v *validation, key string, value T, allowed []T) {
	if slices.Contains(allowed, value) {
		return
	}
	words := make([]string, len(allowed))
	for i, a := range allowed {
		words[i] = string(a)
	}
	way := "use one of " + strings.Join(words, ", ")
	if near := text.Suggest(string(value), words); near != "" {
		way = fmt.Sprintf("did you mean %q?", near)
	}
	v.require(false, key, fmt.Sprintf("unknown value %q; %s", value, way))
}

func item(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }

func (v *validation) workload() {
	v.require(v.Version == 0 || v.Version == 2, "version", "use 2, or zero for version 1")
	v.require(v.Name != "", "name", "a name cannot be empty")
	oneOf(v, "contract", v.Contract, v.Contract.Values())
	v.between("workers", v.Workers, 1, maxWorkers)
	v.between("tasks", v.Tasks, 1, maxTasks)
	v.between("tasks_at_once", v.TasksAtOnce, 1, 64)
	v.require(
		int64(v.Workers)*int64(v.Tasks) <= maxTasks,
		"tasks",
		"workers x tasks is over the limit of "+text.Number(maxTasks),
	)
	v.require(
		v.Workers*v.TasksAtOnce <= maxWorkers,
		"tasks_at_once",
		"workers x tasks_at_once is over the limit of "+text.Number(maxWorkers),
	)
}

func (v *validation) work() {
	v.chance("work.skip_write", v.Work.SkipWrite)
	v.between("work.attempts", v.Work.Attempts, 1, maxAttempts)
	v.between("work.batch", v.Work.Batch, 1, maxBatch)
	v.require(
		v.Work.Attempts*v.Work.Batch <= maxBatch,
		"work.batch",
		"attempts x batch is over the limit of "+text.Number(maxBatch),
	)
	v.notNegative("work.timeout", v.Work.Timeout)
	v.notNegative("work.backoff", v.Work.Backoff)
	v.require(
		v.Work.Attempts == 1 || v.Work.Timeout > 0,
		"work.attempts",
		"a call is only repeated when it times out; set work.timeout",
	)
	v.chance("cancel.rate", v.Cancel.Rate)
	oneOf(v, "cancel.release", v.Cancel.Release, v.Cancel.Release.Values())
	v.between("retry.attempts", v.Retry.Attempts, 1, maxAttempts)
	v.notNegative("retry.backoff", v.Retry.Backoff)
	oneOf(v, "outcome", v.Outcome, v.Outcome.Values())
	v.require(v.Network.Timeout > 0, "network.timeout", "the timeout must be above zero")
	v.require(v.Network.Latency.At(1<<63) < v.Network.Timeout/2, "network.latency", fmt.Sprintf(
		"a request and its reply must usually fit in network.timeout (%s); lower the latency or raise the timeout",
		text.Duration(v.Network.Timeout),
	))
}

func (v *validation) expectations() {
	v.promises()
	known := append(invariants.Names(), v.Promises.Invariants()...)
	if len(v.Programs) > 0 {
		known = append(known, NeverPrinted, FinalState)
	}
	for _, list := range []struct {
		key   string
		names []invariants.Name
	}{{"invariants.also", v.Invariants.Also}, {"invariants.except", v.Invariants.Except}, {"expect.breaks", v.Expect.Breaks}} {
		for i, name := range list.names {
			oneOf(v, item(list.key, i), name, known)
			v.require(
				list.key == "invariants.except" || !slices.Contains(v.Invariants.Except, name),
				item(list.key, i),
				string(name)+" is also in invariants.except",
			)
		}
	}
	v.require(len(v.Checked()) > 0, "invariants.except", "this leaves no invariant to check")
	if v.Failure != nil {
		v.require(v.Failure.Invariant != "", "failure", "a saved failure names the invariant that it broke")
		v.require(v.Script != nil, "failure", "a saved failure needs its script")
	}
	for i, sight := range v.Expect.Sees {
		oneOf(v, item("expect.sees", i), sight, sight.Values())
	}
}
