package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/internal/durations"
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
		Long: `Judge a lease against task durations: is it enough (exit 0), too short (exit 1),
or is there too little evidence (cannot tell, exit 3)?

The durations come from files, from standard input, or from --dist. A file may be
a list, CSV, TSV, JSON, JSON Lines, JMeter or k6 results, OTLP, Jaeger or Zipkin
traces, a Prometheus histogram, an HdrHistogram or Locust table, percentiles, a log
of key=value lines, or a JVM or Go collector's log, plain or gzipped.`,
		Example: `  simrun lease tasks.csv --ttl 30s
  simrun lease metrics.txt --ttl 15s --select 'job_duration_seconds{queue="mail"}'
  simrun lease --dist 'exponential(10s)' --ttl 30s --attempts 3 --timeout 12s --backoff 1s
  simrun lease worker.log --match 'succeeded in (\S+):' --ttl 30s
  simrun lease --stalls gc.log --ttl 30s --renew-every 10s --round-trip 100ms --budget 1/month`,
		RunE: func(cmd *cobra.Command, files []string) error { return l.run(cmd, files) },
	}
	l.flags(cmd)
	cmd.Flags().SortFlags = false
	return cmd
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
	r, err := l.judge(files)
	if err != nil {
		return err
	}
	// The verdict stands on its own, so it is printed whatever becomes of the simulation.
	unsimulated := l.simulate(cmd.Context(), r)
	l.exitWith(leaseExit(r))
	unwritten := l.writeHTML(func(w io.Writer) error { return reports.LeaseHTML(w, r) })
	if l.json {
		err = reports.LeaseJSON(l.stdout, r)
	} else {
		err = reports.LeaseText(l.stdout, r, l.style())
	}
	return errors.Join(err, unsimulated, unwritten)
}

func leaseExit(r *sizing.Result) exitCode {
	switch {
	case r.Verdict == sizing.TooShort:
		return exitBroken
	case r.Verdict == sizing.Enough || r.Tolerated:
		return exitOK
	}
	return exitCannotTell
}

// judge reads the durations that threaten the lease, which are stalls if it is renewed, and gives the answer.
func (l *lease) judge(files []string) (*sizing.Result, error) {
	renewed := l.question.Renewed()
	var in *leaseInput
	var err error
	if renewed {
		in, err = l.readStalls()
	} else {
		in, err = l.read("--dist", l.dist, files)
	}
	if err != nil {
		return nil, err
	}
	r, err := in.judge(l.question)
	switch {
	case err != nil:
		return nil, err
	case !renewed || len(files) == 0 && l.dist == "":
		return r, nil
	case l.question.System != sizing.SQS:
		const unused = "The task durations were not used, since a lease is renewed for as long as its holder runs."
		r.Notes = slices.Insert(r.Notes, 0, unused)
		return r, nil
	}
	l.reading.By = "" // it groups the stalls
	tasks, err := l.read("--dist", l.dist, files)
	if err != nil {
		return nil, err
	}
	r.Sources = append(r.Sources, tasks.sources...)
	return r, r.JudgeCap(tasks.all)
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
	if l.noSimulation || l.question.Renewed() && !l.question.Stalls {
		return nil
	}
	err := r.Simulate(ctx, l.simulation)
	if _, beyondLimits := errors.AsType[*spec.Error](err); beyondLimits {
		r.Notes = append(r.Notes, fmt.Sprintf("Nothing was simulated, since the simulator cannot run this: %v.", err))
		return nil
	}
	if err != nil || l.out == "" || r.Harm == nil {
		return err
	}
	l.deferInterrupts()
	return saveHarm(l.out, r.Harm)
}
