package sim_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// actorsOnly is a scenario with no workers, in which a message takes a second.
func actorsOnly(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("own", []byte("{version: 2, workers: 0, network: {latency: 1s}, "+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// logger records what happened at a time.
type logger func(at time.Duration, what ...any)

// wantLog plays a script, and compares what the code logs.
func wantLog(t *testing.T, script string, setup func(*sim.World, logger), want ...string) {
	t.Helper()
	var got []string
	r, err := sim.Replay(actorsOnly(t, "script: ["+script+"]"), sim.Options{Parts: sim.Parts{Setup: func(w *sim.World) {
		got = nil
		setup(w, func(at time.Duration, what ...any) {
			got = append(got, strings.TrimSpace(fmt.Sprintln(append([]any{at}, what...)...)))
		})
	}}})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got, want) || len(r.Broken) > 0 {
		t.Errorf("under [%s]\n got %q\nwant %q\nbroken: %v", script, got, want, r.Broken)
	}
}

func pong(*sim.Server) string { return "pong" }

func TestACallHasItsOwnTimeout(t *testing.T) {
	const late = `'delay client''s "ping" by 20s'`
	for timeout, want := range map[time.Duration]string{
		3 * time.Second: "3s  the call timed out",
		time.Minute:     "22s pong <nil>",
		fence.Forever:   "22s pong <nil>",
	} {
		wantLog(t, late, func(w *sim.World, log logger) {
			store := w.Service("store", history.Service)
			w.Actor("client", func(a *sim.Actor) {
				answer, err := sim.Start(a, store.WithTimeout(timeout), "ping", pong).Result()
				log(a.Now(), answer, err)
			})
		}, want)
	}
}

func TestAServiceThatIsDownCanRefuseACall(t *testing.T) {
	const outage = `'with client before "ping", store fails over and is away for 4s'`
	for refuses, want := range map[bool][]string{
		false: {"5s the call timed out", "7s <nil>", "9s <nil>"},
		true:  {"2s the service is down", "4s the service is down", "6s <nil>"},
	} {
		wantLog(t, outage, func(w *sim.World, log logger) {
			store := w.Service("store", history.Service)
			store.OnFailover(func(*sim.Server) {})
			if refuses {
				store.RefuseWhileDown()
			}
			w.Actor("client", func(a *sim.Actor) {
				for range 3 {
					_, err := sim.Start(a, store, "ping", pong).Result()
					log(a.Now(), err)
				}
			})
		}, want...)
	}
}

func TestTimersStopUntilAServiceRecovers(t *testing.T) {
	const (
		alone    = `'with client before "ping", store fails over and is away for 20s'`
		together = `'with client before "ping", the coordinator fails over and is away for 20s'`
		again    = `'with client before "ping", store fails over and is away for 30s (time 2)'`
	)
	for _, c := range []struct {
		script   string
		recovers bool
		want     []string
	}{
		{alone, false, []string{"2s lost", "11s timer"}},
		{alone, true, []string{"2s lost", "22s back", "31s timer"}},
		{together, true, []string{"22s back", "31s timer"}},
		{alone + ", " + again, true, []string{"2s lost", "7s lost", "37s back", "46s timer"}},
		{"", true, []string{"11s timer"}},
	} {
		wantLog(t, c.script, func(w *sim.World, log logger) {
			store := w.Service("store", history.Coordinator)
			store.OnFailover(func(s *sim.Server) { log(s.Now(), "lost") })
			if c.recovers {
				store.OnRecovery(func(s *sim.Server) { log(s.Now(), "back") })
			}
			w.Actor("client", func(a *sim.Actor) {
				sim.Call(a, store, "set", func(s *sim.Server) bool {
					s.After(10*time.Second, func() { log(s.Now(), "timer") })
					return true
				})
				sim.Call(a, store, "ping", pong)
				sim.Call(a, store, "ping", pong)
			})
		}, c.want...)
	}
}

func TestALeaseStoreGrantsRenewsAndReclaims(t *testing.T) {
	const ttl = 10 * time.Second
	// Each copy comes once the first grant has lapsed.
	for _, script := range []string{"", `'duplicate client''s "claim" after 18s'`} {
		wantLog(t, script, func(w *sim.World, log logger) {
			store := w.LeaseStore("store", history.Coordinator)
			w.Actor("client", func(a *sim.Actor) {
				claim := func() fence.Grant {
					g, err := store.Claim(a, ttl)
					log(a.Now(), "claim", g.Token, err)
					return g
				}
				show := func(what string, err error) { log(a.Now(), what, err) }
				first := claim()
				a.Sleep(4 * time.Second)
				show("renew", store.Renew(a, first))
				a.Sleep(6 * time.Second)
				claim()
				a.Sleep(2 * time.Second)
				show("renew", store.Renew(a, first))
				second := claim()
				show("release", store.Release(a, first))
				show("release", store.Release(a, second))
				claim()
			})
		},
			"2s claim 1 <nil>", "8s renew <nil>", "16s claim 0 the resource is held", "20s renew the grant has ended",
			"22s claim 2 <nil>", "24s release the grant has ended", "26s release <nil>", "28s claim 3 <nil>")
	}
}

// twoWriters are two actors that each add one to a record, under a lease.
func twoWriters(fenced, lossy bool) sim.Parts {
	return sim.Parts{Setup: func(w *sim.World) {
		store := w.LeaseStore("store", history.Coordinator)
		if lossy {
			store.OnFailover(store.Forget)
		}
		increment := func(a *sim.Actor) {
			g, err := store.Claim(a, 30*time.Second)
			for try := 0; err != nil && try < 12; try++ {
				a.Sleep(3 * time.Second)
				g, err = store.Claim(a, 30*time.Second)
			}
			if err != nil {
				return
			}
			if read, ok := sim.Call(a, store.Service, "get", func(s *sim.Server) sim.Reply { return s.Read(g) }); ok {
				written := false
				sim.Call(a, store.Service, "put", func(s *sim.Server) bool {
					if !written && (!fenced || store.Holds(s, g)) {
						s.Write(g, read, read.Value+1)
						written = true
					}
					return written
				})
			}
			_ = store.Release(a, g) // a lease that is left behind lapses
		}
		w.Actor("east", increment)
		w.Actor("west", increment)
	}}
}

func TestActorsAloneAreSearched(t *testing.T) {
	for _, c := range []struct {
		faults string
		parts  sim.Parts
		breaks invariants.Name
	}{
		{"[lease-expiry]", twoWriters(false, false), invariants.NoStaleApply},
		{"[failover]", twoWriters(true, true), invariants.SingleWriter},
		{"all", twoWriters(true, false), ""},
	} {
		s := actorsOnly(t, "faults: "+c.faults)
		r, err := sim.Run(t.Context(), s, sim.Options{Parts: c.parts, Runs: 300, NoRemedies: true})
		if err != nil {
			t.Fatal(err)
		}
		if c.breaks == "" {
			if r.Verdict != sim.Holds {
				t.Errorf("under %s it is %s: %q, %v", c.faults, r.Verdict, r.Reasons, r.Broken)
			}
			continue
		}
		i := slices.IndexFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == c.breaks })
		if i < 0 {
			t.Fatalf("under %s it is %s, and %s held: %q", c.faults, r.Verdict, c.breaks, r.Reasons)
		}
		if told, err := sim.Replay(r.Broken[i].Story, sim.Options{Parts: c.parts}); err != nil || told.Verdict != sim.Broken {
			t.Errorf("under %s the story does not replay: %v", c.faults, err)
		}
	}
}

func TestNoWorkersNeedActors(t *testing.T) {
	both := twoWriters(true, false)
	both.Worker = func(*sim.Task) history.Outcome { return history.OutcomeSkipped }
	for _, c := range []struct {
		keys  string
		parts sim.Parts
		want  string
	}{
		{calm, sim.Parts{}, "workers: 0 leaves nothing to run"},
		{calm, both, "workers: 0 would never run your worker"},
		{"contract: partition", twoWriters(true, false), "contract: with workers: 0, use lease, lock or cas"},
	} {
		_, err := sim.Run(t.Context(), actorsOnly(t, c.keys), sim.Options{Parts: c.parts})
		if _, ok := errors.AsType[*spec.Error](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAMisusedLeaseStoreSaysWhy(t *testing.T) {
	for want, misuse := range map[string]func(a *sim.Actor, store, other *sim.LeaseStore){
		"the ttl must be above zero":     func(a *sim.Actor, store, _ *sim.LeaseStore) { _, _ = store.Claim(a, 0) },
		"the timeout must be above zero": func(_ *sim.Actor, store, _ *sim.LeaseStore) { store.WithTimeout(0) },
		"declared after Setup":           func(_ *sim.Actor, store, _ *sim.LeaseStore) { store.RefuseWhileDown() },
		"make the call to its Service": func(a *sim.Actor, store, other *sim.LeaseStore) {
			sim.Call(a, other.Service, "put", func(s *sim.Server) bool { return store.Holds(s, fence.Grant{}) })
		},
	} {
		r, err := sim.Replay(actorsOnly(t, calm), sim.Options{Parts: sim.Parts{Setup: func(w *sim.World) {
			store, other := w.LeaseStore("store", history.Service), w.LeaseStore("other", history.Service)
			w.Actor("client", func(a *sim.Actor) { misuse(a, store, other) })
		}}})
		if err != nil || len(r.Broken) != 1 || !strings.Contains(r.Broken[0].Why, want) {
			t.Errorf("want %q, got %v, %v", want, r, err)
		}
	}
}
