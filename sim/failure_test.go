package sim_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func TestTheZombieWriteShrinksToOneStory(t *testing.T) {
	for _, design := range []string{
		versionOnly, versionOnly + "faults: [lease-expiry]", versionOnly + "workers: 6\ntasks: 9\nlease: {renew_every: 10s}",
		"target: {placement: remote, checks: [version]}\nfaults: [lease-expiry, delay, crash]",
	} {
		for seed := range 25 {
			r := run(t, parse(t, design), sim.Options{Seed: strconv.Itoa(seed), FailFast: true, NoRemedies: true})
			f := r.Broken[0]
			var faults int
			granted := map[history.Actor]bool{}
			for _, e := range f.History.Events[:f.Event] {
				if e.Kind == history.Struck {
					faults++
				}
				if e.Kind == history.Granted {
					granted[e.Actor] = true
				}
			}
			if s := f.Story; f.Invariant != invariants.NoStaleApply || s.Workers != 2 || len(granted) != 2 ||
				s.Tasks != 1 ||
				faults != 1 ||
				f.Steps > 12 {
				t.Errorf(
					"%s, seed %d: %s with %d workers (%d granted) x %d tasks, %d faults, %d steps: %q",
					design,
					seed,
					f.Invariant,
					s.Workers,
					len(granted),
					s.Tasks,
					faults,
					f.Steps,
					s.Script,
				)
			}
		}
	}
}

func TestASavedFailureAgainstEditedDesigns(t *testing.T) {
	saved := run(t, parse(t, versionOnly+"faults: [lease-expiry]"), sim.Options{Runs: 200, NoRemedies: true}).Broken[0].Story
	for design, want := range map[string]sim.Answer{
		versionOnly + "lease: {ttl: 5m}":         sim.StillFails,
		"":                                       sim.NowPasses,
		"target: {placement: remote}":            sim.NowPasses,
		"contract: cas":                          sim.NoLongerApplies,
		"contract: lock":                         sim.NoLongerApplies,
		"invariants: {except: [no-stale-apply]}": sim.NoLongerApplies,
		"release: ''":                            sim.FailsDifferently,
	} {
		r := replay(t, sim.Retell(saved, parse(t, design)), "")
		if r.Answer != want || design == "" && !strings.Contains(r.StoppedBy, "stale_read_generation") {
			t.Errorf("%q: %s (%s %v), want %s", design, r.Answer, r.StoppedBy, r.Reasons, want)
		}
	}
}

func TestRemediesTellARepairFromAMovedRace(t *testing.T) {
	for _, c := range []struct {
		scenario  spec.Scenario
		invariant invariants.Name
		want      map[string]sim.Effect
	}{
		{builtin(t, "thursday-version-only"), invariants.NoStaleApply, map[string]sim.Effect{
			"add generation": sim.Repairs, "lengthen lease.ttl": sim.MovesRace, "idempotency_keys": sim.NoEffect,
		}},
		{parse(t, "workers: 2\ntasks: 1\ntarget: {placement: remote, fenced_reads: false}\nfaults: [lease-expiry]"), invariants.NoStaleApply, map[string]sim.Effect{
			"fenced_reads": sim.Repairs, "lengthen lease.ttl": sim.NoEffect,
		}},
		{parse(t, "workers: 2\ntasks: 1\ncoordinator: {keys: as-given}\nfaults: [alias]"), invariants.SingleWriter, map[string]sim.Effect{"canonical": sim.Repairs}},
	} {
		f := run(t, c.scenario, sim.Options{Runs: 300}).Broken[0]
		for change, want := range c.want {
			i := slices.IndexFunc(f.Remedies, func(r sim.Remedy) bool { return strings.Contains(r.Change, change) })
			if f.Invariant != c.invariant || i < 0 || f.Remedies[i].Effect != want ||
				(f.Remedies[i].Seed != "") != (want == sim.MovesRace) {
				t.Errorf("%s, %s: want %s, got %+v", f.Invariant, change, want, f.Remedies)
			}
		}
	}
}
