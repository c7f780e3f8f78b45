package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/internal/durations"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim/sizing"
	"github.com/fencesim/fencesim/sim/spec"
)

// lease holds the flags of "simrun lease".
type lease struct {
	*app
	question sizing.Question
	reading  durations.Options
	dist     string
	stalls   []string

	simulation    sizing.Simulation
	scenario, out string
	noSimulation  bool
}

func leaseCommand(a *app) *cobra.Command {
	l := &lease{app: a}
	cmd := &cobra.Command{
		Use:   "lease [FILE...] --ttl DURATION",
		Short: "Judge a lease against task durations",
		Long: `Judge a lease against task durations: is it enough (exit 0), too-short (exit 1),
or is there too little evidence (cannot-tell, exit 3)?

The durations come from files, from standard input, or from --dist. A file may be
a list, CSV, TSV, JSON, JSON Lines, JMeter or k6 results, OTLP, Jaeger or Zipkin
traces, a Prometheus histogram, or an HdrHistogram or Locust table, plain or gzipped.`,
		Example: `  simrun lease tasks.csv --ttl 30s
  simrun lease metrics.txt --ttl 15s --select 'job_duration_seconds{queue="mail"}'
  simrun lease --dist 'exponential(10s)' --ttl 30s --attempts 3 --timeout 12s --backoff 1s
  simrun lease --stalls pauses.txt --unit ms --ttl 30s --renew-every 10s`,
		RunE: func(cmd *cobra.Command, files []string) error { return l.run(cmd, files) },
	}
	l.flags(cmd)
	cmd.Flags().SortFlags = false
	return cmd
}

func (l *lease) flags(cmd *cobra.Command) {
	q, o := &l.question, &l.reading
	parsedFlag(cmd, &q.TTL, "ttl", "the lease to judge, a `DURATION` such as 30s", parseTimeLimit)
	parsedFlag(
		cmd,
		&q.Risk,
		"risk",
		"the highest acceptable `CHANCE` that a grant expires, as 0.001 (the default) or 0.1%",
		parseRisk,
	)
	parsedFlag(cmd, &q.PerDay, "rate", "the `RATE` of grants, as 5000/d or 2/s, to count expiries a day", parseRate)

	parsedFlag(cmd, &l.dist, "dist", "judge a `DISTRIBUTION` such as 'lognormal(4s, 1)', in place of files", notEmpty)
	parsedFlag(
		cmd,
		&o.Select,
		"select",
		"the `NAME` of the column, START,END pair, dotted field, metric{label=\"x\"} or span",
		notEmpty,
	)
	parsedFlag(cmd, &o.Unit, "unit", "the `UNIT` of bare numbers: ns, us, ms, s, m, h or d", durations.ParseUnit)
	parsedFlag(cmd, &o.By, "by", "give a verdict for each value of the column, field, label or attribute `NAME`", notEmpty)
	parsedFlag(
		cmd,
		&o.Decimal,
		"decimal",
		"the decimal `MARK`, point or comma, where the file leaves it open",
		durations.ParseDecimal,
	)
	parsedFlag(
		cmd,
		&o.CutOff,
		"cut-off",
		"a timeout cut off the tasks that took this `DURATION` or more; none ignores a file's own marks",
		durations.ParseCutOff,
	)
	cmd.Flags().
		BoolVar(&o.SkipInvalid, "skip-invalid", false, "leave out and count records that cannot be read, instead of stopping")

	parsedFlag(
		cmd,
		&q.Attempts,
		"attempts",
		"what if a call that times out is tried `N` times under one grant",
		countUpTo(30),
	)
	parsedFlag(cmd, &q.Timeout, "timeout", "what if each attempt is cut off after this `DURATION`", parseTimeLimit)
	parsedFlag(
		cmd,
		&q.Backoff,
		"backoff",
		"what if the second attempt waits this `DURATION`, and each later one twice as long",
		text.ParseDuration,
	)
	parsedFlag(cmd, &q.Batch, "batch", "what if one grant covers `N` tasks", countUpTo(100_000))
	choiceFlag(
		cmd,
		&q.Assume,
		"assume",
		"the `CASE` that decides the verdict: independent (the default), equally-slow or worst-case",
		sizing.Independent,
		sizing.EquallySlow,
		sizing.WorstCase,
	)
	parsedFlag(cmd, &q.Slowdown, "slowdown", "what if every duration is multiplied by `FACTOR`", parseFactor)
	parsedFlag(
		cmd,
		&q.Drift,
		"drift",
		"what if the coordinator's clock runs fast by this `SHARE`, as 10% or 200ppm",
		parseShare,
	)
	parsedFlag(
		cmd,
		&q.ReapEvery,
		"reap-every",
		"what if lapsed grants are reclaimed only every `DURATION`",
		text.ParseDuration,
	)
	parsedFlag(
		cmd,
		&q.RenewEvery,
		"renew-every",
		"the lease is renewed every `DURATION`; needs --stalls",
		text.ParseDuration,
	)
	cmd.Flags().
		StringArrayVar(&l.stalls, "stalls", nil, "a `FILE` of stall durations (may be repeated), or their distribution")
	l.htmlFlag(cmd)

	parsedFlag(
		cmd,
		&l.scenario,
		"scenario",
		"simulate the design in `FILE`, whose lease and retries also stand in for flags left out",
		notEmpty,
	)
	parsedFlag(
		cmd,
		&l.simulation.Runs,
		"runs",
		"simulate `N` runs of each design (default: enough for 6,000 tasks)",
		countUpTo(10_000_000),
	)
	parsedFlag(cmd, &l.simulation.Seed, "seed", "the `SEED` of the simulation; the verdict does not depend on it", notEmpty)
	parsedFlag(cmd, &l.out, "out", "save the simulated scenarios in the folder `DIR`, to replay their seeds", notEmpty)
	cmd.Flags().BoolVar(&l.noSimulation, "no-simulation", false, "give the verdict only")
	l.colorFlag(cmd)
}

func (l *lease) run(cmd *cobra.Command, files []string) error {
	if l.noSimulation && l.out != "" {
		return errors.New("--out saves what is simulated; drop it or --no-simulation")
	}
	if err := l.outputs.spare(l.stalls...); err != nil {
		return err
	}
	if err := l.openScenario(); err != nil {
		return err
	}
	if l.question.TTL == 0 {
		return errors.New("name the lease to judge, as in --ttl 30s")
	}
	l.question.Stalls = len(l.stalls) > 0
	if err := l.question.Validate(); err != nil {
		return err
	}
	in, err := l.read(files)
	if err != nil {
		return err
	}
	r, err := in.judge(l.question)
	if err != nil {
		return err
	}
	// The verdict stands on its own, so it is printed whatever becomes of the simulation.
	unsimulated := l.simulate(cmd.Context(), r)
	l.exitWith(
		map[sizing.Verdict]exitCode{sizing.Enough: exitOK, sizing.TooShort: exitBroken, sizing.CannotTell: exitCannotTell}[r.Verdict],
	)
	unwritten := l.writeHTML(func(w io.Writer) error { return reports.LeaseHTML(w, r) })
	if l.json {
		err = reports.LeaseJSON(l.stdout, r)
	} else {
		err = reports.LeaseText(l.stdout, r, l.style())
	}
	return errors.Join(err, unsimulated, unwritten)
}

func (l *lease) openScenario() error {
	if l.scenario == "" {
		return nil
	}
	e, err := l.open(l.scenario)
	if err != nil {
		return err
	}
	l.question, err = l.question.Within(e.Scenario)
	if err != nil {
		return e.Locate(err)
	}
	l.simulation.Scenario = &e.Scenario
	return nil
}

func (l *lease) simulate(ctx context.Context, r *sizing.Result) error {
	if l.noSimulation || l.question.RenewEvery > 0 && !l.question.Stalls {
		return nil
	}
	err := r.Simulate(ctx, l.simulation)
	if _, beyondLimits := errors.AsType[*spec.Error](err); beyondLimits {
		r.Notes = append(r.Notes, fmt.Sprintf("Nothing was simulated, since the simulator cannot run this: %v.", err))
		return nil
	}
	if err != nil || l.out == "" {
		return err
	}
	l.deferInterrupts()
	return saveHarm(l.out, r.Harm)
}
