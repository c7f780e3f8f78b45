package scenarios

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// document and its sections are the one table of keys. It drives the reader, the
// writer, the JSON Schema and the manual's reference. After a change, run
// "go test ./scenarios -update". The sections of the design are in keys_design.go.
var document = section(
	key(
		"version",
		whole,
		version,
		"The version of the file format. It is the only key that must be given. In 2, a key that has no effect is an error.",
	),
	key("name", func(x *spec.Scenario) *string { return &x.Name }, label,
		"Names the scenario in reports and saved failures. The default is the file's name without its extension."),
	key("about", func(x *spec.Scenario) *string { return &x.About }, label,
		"Says in a line what the scenario shows."),
	key("programs", func(x *spec.Scenario) *[]spec.Program { return &x.Programs }, list(program),
		"Your own programs, unmodified, in place of a design. See [Programs](programs.md).").implying(programDefaults),
	key("servers", func(x *spec.Scenario) *[]spec.Server { return &x.Servers }, serverList,
		"The servers that the programs talk to, each under its name. See [Servers](servers.md)."),
	key("duration", func(x *spec.Scenario) *time.Duration { return &x.Duration }, duration,
		"How long the programs run before they get SIGTERM. The default is 5m. A run also ends when all have exited."),
	key("finally", func(x *spec.Scenario) *[]spec.FinalCheck { return &x.Finally }, list(finalCheck),
		"What the servers must answer after each run of the programs."),
	key("contract", func(x *spec.Scenario) *spec.Contract { return &x.Contract }, choice[spec.Contract](),
		"The rule by which workers share a resource. It decides the default checks.").implying(contractDefaults),
	key("coordinator", func(x *spec.Scenario) *spec.Coordinator { return &x.Coordinator }, coordinator,
		"What makes the grants."),
	key("workers", func(x *spec.Scenario) *int { return &x.Workers }, count,
		"How many worker processes there are. They are named A, B and so on."),
	key("tasks", func(x *spec.Scenario) *int { return &x.Tasks }, count,
		"How many tasks each worker has."),
	key("tasks_at_once", func(x *spec.Scenario) *int { return &x.TasksAtOnce }, count,
		"How many of its tasks a process runs side by side."),
	key("release", func(x *spec.Scenario) *string { return &x.Release }, label,
		"Names the build that the workers run, for the evidence of each write."),
	key("groups", func(x *spec.Scenario) *[]spec.Group { return &x.Groups }, list(group),
		"Sets of workers that differ from the rest."),
	key("worker", func(x *spec.Scenario) *spec.Command { return &x.Worker }, worker,
		"Your own code in place of the built-in worker."),
	key("resources", func(x *spec.Scenario) *[]spec.Resource { return &x.Resources }, list(resource),
		"The real records. An entry may be just a name."),
	key("lease", func(x *spec.Scenario) *spec.Lease { return &x.Lease }, lease,
		"The grants of `contract: lease`."),
	key("transaction", func(x *spec.Scenario) *spec.Transaction { return &x.Transaction }, transaction,
		"The settings of `contract: transaction`."),
	key("queue", func(x *spec.Scenario) *spec.Queue { return &x.Queue }, queue,
		"The settings of `contract: queue`."),
	key("merge", func(x *spec.Scenario) *spec.Merge { return &x.Merge }, merge,
		"The settings of `contract: merge`."),
	key("target", whole, oneTarget,
		"Where writes land."),
	key("targets", whole, manyTargets,
		"In place of `target`: several, each with the keys of `target`, which every task writes in order."),
	key("workflow", func(x *spec.Scenario) *spec.Workflow { return &x.Workflow }, workflow,
		"How a task that writes several targets is kept track of."),
	key("effects", func(x *spec.Scenario) *spec.Effects { return &x.Effects }, effects,
		"What a task does outside the commit boundary, such as sending mail."),
	key("read", func(x *spec.Scenario) *spec.ReadTime { return &x.Read }, choice[spec.ReadTime](),
		"When a grant holder reads: in a request of its own, or from the grant, which then carries the value and version."),
	key("work", func(x *spec.Scenario) *spec.Work { return &x.Work }, work,
		"The slow call between the read and the commit."),
	key("cancel", func(x *spec.Scenario) *spec.Cancel { return &x.Cancel }, cancel,
		"Requests to stop a task during its slow call."),
	key("retry", func(x *spec.Scenario) *spec.Retry { return &x.Retry }, retry,
		"What a worker does after a failed attempt."),
	key("outcome", func(x *spec.Scenario) *spec.Outcome { return &x.Outcome }, choice[spec.Outcome](),
		"Where the status that a task shows comes from: the target, or a guess after a timeout. "+
			"`assume-committed` guesses at once. `assume-failed` first rereads and retries as `verified` does, "+
			"and guesses only if its last attempt leaves it unsure."),
	key("network", func(x *spec.Scenario) *spec.Network { return &x.Network }, network,
		"Every link between actors."),
	key("faults", whole, faultList,
		"The faults to inject. An entry is a name, `all`, the keys below, or `NAME: {rate: ...}`."),
	key("invariants", func(x *spec.Scenario) *spec.Invariants { return &x.Invariants }, checked,
		"Changes which invariants are checked."),
	key("promises", func(x *spec.Scenario) *spec.Promises { return &x.Promises }, promises,
		"Further checks of a lock, each off unless it is given. See [Promises](promises.md)."),
	key("expect", func(x *spec.Scenario) *spec.Expect { return &x.Expect }, expect,
		"What `simrun gate` requires of the scenario."),
	key("failure", func(x *spec.Scenario) **spec.Failure { return &x.Failure }, optional(failure),
		"Marks the file as a saved failure. `simrun run` writes it."),
	key(
		"script",
		func(x *spec.Scenario) *[]spec.Step { return &x.Script },
		script,
		"Tells one run, step by step, in place of the seed and the faults. `[]` is the run in which nothing unusual happens.",
	),
)

var group = section(
	key("workers", func(x *spec.Group) *[]string { return &x.Workers }, list(label),
		"The workers in the group, such as `[B, C]`."),
	key("workflow", func(x *spec.Group) *string { return &x.Workflow }, label,
		"The name under which their metrics are reported."),
	key("contract", func(x *spec.Group) *spec.Contract { return &x.Contract }, choice[spec.Contract](),
		"`cas` makes them optimistic writers beside the holders of a lease or a lock."),
	key("release", func(x *spec.Group) *string { return &x.Release }, label,
		"The build that they run."),
	key("precondition", func(x *spec.Group) *spec.Precondition { return &x.Precondition }, choice[spec.Precondition](),
		"Whether their writes carry the version and token, neither, or a damaged one."),
	key("ttl", func(x *spec.Group) *time.Duration { return &x.TTL }, duration,
		"The lease that they ask for."),
	key("bypass_adapter", func(x *spec.Group) *bool { return &x.BypassAdapter }, onOff,
		"They call the API behind an adapter directly."),
)

var resource = orName(section(
	key("name", func(x *spec.Resource) *string { return &x.Name }, label,
		"Its canonical name."),
	key("aliases", func(x *spec.Resource) *[]string { return &x.Aliases }, list(label),
		"Its other names, which the `alias` fault uses."),
	key("class", func(x *spec.Resource) *string { return &x.Class }, label,
		"The name under which its metrics are reported."),
	key("count", func(x *spec.Resource) *int { return &x.Count }, count,
		"Above 1, makes that many resources: NAME/1, NAME/2 and so on."),
	key("value", whole, initialValue,
		"What it holds at first. A number in quotes is text."),
	key("version", func(x *spec.Resource) *uint64 { return &x.Version }, integer[uint64](),
		"Where its version starts."),
	key("generation", func(x *spec.Resource) *uint64 { return &x.Generation }, integer[uint64](),
		"Where its generation starts."),
	key("highest_token", func(x *spec.Resource) *uint64 { return &x.HighestToken }, integer[uint64](),
		"The highest token that a remote target has seen at first."),
	key("operations", func(x *spec.Resource) *[]spec.Operation { return &x.Operations }, list(words[spec.Operation]()),
		"What a task may do to it: `add N` or `set VALUE`. With none, a task writes back what it read plus one."),
	key("min", func(x *spec.Resource) **int64 { return &x.Min }, optional(integer[int64]()),
		"The least that it may hold, for `resource-rule`."),
	key("max", func(x *spec.Resource) **int64 { return &x.Max }, optional(integer[int64]()),
		"The most that it may hold, for `resource-rule`."),
))

var work = section(
	key("duration", func(x *spec.Work) *dist.Dist { return &x.Duration }, distribution,
		"How long the call takes."),
	key("skip_write", func(x *spec.Work) *float64 { return &x.SkipWrite }, chance,
		"The chance that a worker decides that nothing needs writing."),
	key("attempts", func(x *spec.Work) *int { return &x.Attempts }, count,
		"How often the call is tried under one grant. Above 1 it needs a timeout."),
	key("timeout", func(x *spec.Work) *time.Duration { return &x.Timeout }, duration,
		"When an attempt is cut off. 0 is never."),
	key("backoff", func(x *spec.Work) *time.Duration { return &x.Backoff }, duration,
		"The wait before the second attempt. It doubles after each."),
	key("equally_slow", func(x *spec.Work) *bool { return &x.EquallySlow }, onOff,
		"Every attempt takes as long as the first."),
	key("batch", func(x *spec.Work) *int { return &x.Batch }, count,
		"How many calls are made, one after another, under one grant."),
)

var network = section(
	key("latency", func(x *spec.Network) *dist.Dist { return &x.Latency }, distribution,
		"How long a message takes, unless a fault strikes."),
	key("timeout", func(x *spec.Network) *time.Duration { return &x.Timeout }, duration,
		"How long a sender waits for a reply."),
)

var fault = orName(section(
	key("name", func(x *spec.Fault) *history.Fault { return &x.Name }, numbered[history.Fault](),
		"The fault."),
	key("rate", func(x *spec.Fault) **float64 { return &x.Rate }, optional(chance),
		"The chance that it strikes each time that it could. Each fault has its own default."),
	key("size", func(x *spec.Fault) **dist.Dist { return &x.Size }, optional(distribution),
		"How long it lasts. The default follows the scenario's own lengths of time."),
	key("budget", func(x *spec.Fault) **int { return &x.Budget }, optional(count),
		"How often it may strike in one run."),
	key("at", func(x *spec.Fault) *[]history.Site { return &x.At }, list(numbered[history.Site]()),
		"Confines it to some boundaries or requests."),
	key(
		"calls",
		func(x *spec.Fault) *[]string { return &x.Calls },
		list(label),
		"Confines it to the calls and messages that your Go code makes under these names. A fault of a process strikes just before one.",
	),
))

var invariant = oneOf(slices.Concat(invariants.Names(), []invariants.Name{spec.NeverPrinted, spec.FinalState}, promised))

var checked = section(
	key("also", func(x *spec.Invariants) *[]invariants.Name { return &x.Also }, list(invariant),
		"Checked as well. Only `exclusive-work` is not checked by default."),
	key("except", func(x *spec.Invariants) *[]invariants.Name { return &x.Except }, list(invariant),
		"Not checked."),
)

var expect = section(
	key("breaks", func(x *spec.Expect) *[]invariants.Name { return &x.Breaks }, list(invariant),
		"The invariants that must be seen broken. Any other must hold."),
	key("seed", func(x *spec.Expect) *string { return &x.Seed }, label,
		"The pinned seed on which those breaks are looked for, whatever `--seed` says."),
	key("sees", func(x *spec.Expect) *[]spec.Sight { return &x.Sees }, list(choice[spec.Sight]()),
		"What must happen at least once, or else the search cannot tell."),
)

var failure = section(
	key("invariant", func(x *spec.Failure) *invariants.Name { return &x.Invariant }, invariant,
		"The invariant that the script broke."),
	key("seed", func(x *spec.Failure) *string { return &x.Seed }, label,
		"The run in which it was found, before it was shrunk."),
)
