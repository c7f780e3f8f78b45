package main

import (
	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/internal/durations"
	"github.com/fencesim/fencesim/internal/rate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/sizing"
)

func (l *lease) flags(cmd *cobra.Command) {
	l.questionFlags(cmd)
	l.readingFlags(cmd)
	l.whatIfFlags(cmd)
	l.renewalFlags(cmd)
	l.htmlFlag(cmd)
	l.simulationFlags(cmd)
	l.colorFlag(cmd)
}

func (l *lease) questionFlags(cmd *cobra.Command) {
	q := &l.question
	parsedFlag(cmd, &q.TTL, "ttl", "the lease to judge, a `DURATION` such as 30s", parseTimeLimit)
	parsedFlag(cmd, &q.Risk, "risk",
		"the highest acceptable `CHANCE` that a grant expires, as 0.001 (the default) or 0.1%", parseRisk)
	parsedFlag(cmd, &q.Budget, "budget",
		"the highest acceptable `RATE` of expiries, as 1/month; it decides in place of --risk", rate.Parse)
	parsedFlag(
		cmd,
		&q.Observed,
		"observed",
		"the `DURATION` over which the durations were collected, for --budget (default: what the files show)",
		parseTimeLimit,
	)
	parsedFlag(cmd, &q.PerDay, "rate", "the `RATE` of grants, as 5000/d or 2/s, to count expiries a day", rate.Parse)
	parsedFlag(cmd, &q.Tolerance, "tolerance",
		"exit 0 on \"cannot tell\" if the upper bound is within this `FACTOR` of the risk or budget, as 5x", parseFactor)
	choiceFlag(cmd, &q.System, "system",
		"judge by the rules of this `SYSTEM`: kubernetes or sqs", sizing.Kubernetes, sizing.SQS)
}

func (l *lease) readingFlags(cmd *cobra.Command) {
	o := &l.reading
	parsedFlag(cmd, &l.dist, "dist",
		"judge a `DISTRIBUTION` such as 'lognormal(4s, 1)' or 'p50=4s p99=40s max=3m', in place of files", notEmpty)
	parsedFlag(cmd, &o.Select, "select",
		"the `NAME` of the column, START,END pair, field, metric or span; {label=\"x\"} after it is a filter", notEmpty)
	parsedFlag(cmd, &o.Match, "match",
		"read any log: the first group of this `REGEXP` is a line's duration", durations.ParseMatch)
	parsedFlag(cmd, &o.Unit, "unit", "the `UNIT` of bare numbers: ns, us, ms, s, m, h or d", durations.ParseUnit)
	parsedFlag(cmd, &o.By, "by",
		"give a verdict for each value of the column, field, label or attribute `NAME`, or for each hour or day", notEmpty)
	parsedFlag(cmd, &o.TimeColumn, "time-column",
		"the `NAME` of the column or field that says when a task ran, or none (default: the first with times)", notEmpty)
	parsedFlag(cmd, &o.Decimal, "decimal",
		"the decimal `MARK`, point or comma, where the file leaves it open", durations.ParseDecimal)
	parsedFlag(
		cmd,
		&o.CutOff,
		"cut-off",
		"a timeout cut off the tasks that took this `DURATION` or more; none ignores a file's own marks",
		durations.ParseCutOff,
	)
	cmd.Flags().BoolVar(&o.SkipInvalid, "skip-invalid", false,
		"count records that cannot be read as possibly over the lease, instead of stopping")
}

func (l *lease) whatIfFlags(cmd *cobra.Command) {
	q := &l.question
	parsedFlag(cmd, &q.Attempts, "attempts",
		"what if a call that times out is tried `N` times under one grant", countUpTo(30))
	parsedFlag(cmd, &q.Timeout, "timeout", "what if each attempt is cut off after this `DURATION`", parseTimeLimit)
	parsedFlag(cmd, &q.Backoff, "backoff",
		"what if the second attempt waits this `DURATION`, and each later one twice as long", text.ParseDuration)
	parsedFlag(cmd, &q.Batch, "batch", "what if one grant covers `N` tasks", countUpTo(100_000))
	choiceFlag(cmd, &q.Assume, "assume",
		"the `CASE` that decides the verdict: independent (the default), equally-slow or worst-case",
		sizing.Independent, sizing.EquallySlow, sizing.WorstCase)
	parsedFlag(cmd, &q.Slowdown, "slowdown", "what if every duration is multiplied by `FACTOR`", parseFactor)
	parsedFlag(cmd, &q.Drift, "drift",
		"what if the coordinator's clock runs fast by this `SHARE`, as 10% or 200ppm", parseShare)
	parsedFlag(cmd, &q.ReapEvery, "reap-every",
		"what if lapsed grants are reclaimed only every `DURATION`", text.ParseDuration)
}

func (l *lease) renewalFlags(cmd *cobra.Command) {
	q := &l.question
	parsedFlag(cmd, &q.RenewEvery, "renew-every",
		"the lease is renewed every `DURATION` (client-go's RetryPeriod); needs --stalls", text.ParseDuration)
	parsedFlag(cmd, &q.RenewDeadline, "renew-deadline",
		"client-go's RenewDeadline, a `DURATION`, with --system kubernetes (default: 2/3 of --ttl)", parseTimeLimit)
	parsedFlag(cmd, &q.RoundTrip, "round-trip", "the `DURATION` that a slow renewal takes", text.ParseDuration)
	cmd.Flags().StringArrayVar(&l.stalls, "stalls", nil,
		"a `FILE` of stall durations (may be repeated), or their distribution")
}

func (l *lease) simulationFlags(cmd *cobra.Command) {
	parsedFlag(cmd, &l.scenario, "scenario",
		"simulate the design in `FILE`, whose lease and retries also stand in for flags left out", notEmpty)
	parsedFlag(cmd, &l.simulation.Runs, "runs",
		"simulate `N` runs of each design (default: enough for 6,000 tasks)", countUpTo(10_000_000))
	parsedFlag(cmd, &l.simulation.Seed, "seed",
		"the `SEED` of the simulation; the verdict does not depend on it", notEmpty)
	parsedFlag(cmd, &l.out, "out", "save the simulated scenarios in the folder `DIR`, to replay their seeds", notEmpty)
	cmd.Flags().BoolVar(&l.noSimulation, "no-simulation", false, "give the verdict only")
}
