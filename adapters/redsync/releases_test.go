package simredsync_test

import (
	"context"
	"math/rand"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-redsync/redsync/v4"

	simredsync "github.com/fencesim/fencesim/adapters/redsync"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

const expiry = 8 * time.Second

// A client says how long it may work once Lock or Extend, called at asked, has said yes.
type client func(asked time.Time) time.Duration

// careful counts from before the call, so a slow reply cannot mislead it.
func careful(asked time.Time) time.Duration { return expiry/2 - time.Since(asked) }

// trusting also takes a yes to mean that the lock is held at this moment. However
// slow the reply, it works for half of the 1% that redsync keeps back for drift.
func trusting(asked time.Time) time.Duration { return max(careful(asked), expiry/200) }

// contend makes a world in which two processes take turns at one lock.
func contend(mayWork client) func(*bubble.World) {
	return func(w *bubble.World) {
		servers := simredsync.NewServers(w, "redis1", "redis2", "redis3")
		orders := w.Resource("orders", fence.Checks{})
		for _, name := range []string{"A", "B"} {
			w.Process(name, func(ctx context.Context, p *bubble.Process) {
				mutex := redsync.New(servers.Pools(p)...).NewMutex("orders", redsync.WithExpiry(expiry), redsync.WithTries(1))
				for ctx.Err() == nil {
					time.Sleep(time.Second + time.Duration(rand.Int63n(int64(time.Second))))
					turn(p, mutex, orders, mayWork)
				}
			})
		}
	}
}

// turn works in stretches, and extends the lock before each but the first.
func turn(p *bubble.Process, mutex *redsync.Mutex, orders *bubble.Resource, mayWork client) {
	asked := time.Now()
	if mutex.Lock() != nil {
		return
	}
	defer mutex.Unlock() //nolint:errcheck // a lock that is not released expires
	defer p.Believe(orders, 0)()
	for stretch := range 3 {
		if stretch > 0 {
			asked = time.Now()
			ok, _ := mutex.Extend()
			if p.Note("Extend returns %t", ok); !ok {
				return
			}
		}
		if spell := mayWork(asked); spell > 0 {
			done := p.Guarded(orders)
			time.Sleep(spell)
			done()
		}
	}
}

// bugs has what each release is known to do wrong, by the client that it misleads.
// It is only compared with what the search finds; every release gets the same search.
var bugs = map[string][]string{
	"v4.0.3":  {"careful", "trusting"}, // Extend says yes when the lock has expired
	"v4.0.4":  {"trusting"},            // Extend says yes when its reply comes too late
	"v4.3.0":  {"trusting"},            // the same
	"v4.12.0": {"careful", "trusting"}, // one server's error during Extend unlocks them all
}

// TestRelease searches whichever release is linked in; scripts/test-redsync links each in turn.
func TestRelease(t *testing.T) {
	release := linkedRelease(t)
	// Every fault but clock skew, under which no release can keep its promise.
	config := bubble.Config{TTL: expiry, Runs: 400, Faults: bubble.Faults(
		history.Delay, history.Reorder, history.Duplicate, history.ResponseLoss,
		history.LeaseExpiry, history.Failover, history.Partition, history.Stall)}
	for _, c := range []struct {
		name    string
		mayWork client
	}{{"careful", careful}, {"trusting", trusting}} {
		t.Run(release+"/"+c.name, func(t *testing.T) {
			r := bubble.Search(t, config, contend(c.mayWork))
			t.Log("\n", r)
			switch {
			case !slices.Contains(bugs[release], c.name):
				if r.Verdict != sim.Holds {
					t.Error("this release should hold")
				}
			case len(r.Broken) != 1 || !r.Broke(invariants.ExclusiveWork):
				t.Error("this release should break exclusive-work, and nothing else")
			case !slices.Contains(r.Broken[0].History.Setup.Texts, "Extend returns true"):
				t.Error("the failure should follow an Extend that said yes")
			case !r.Reruns[0].Exact():
				t.Error("the failure should replay exactly")
			}
		})
	}
}

// TestRetries shows that the tries of one Lock share a value, so that the release
// after a failed try, if it is late, deletes the key that a later try has set.
func TestRetries(t *testing.T) {
	const newest, expiry = "v4.18.1", 4 * time.Second
	if release := linkedRelease(t); release != newest {
		t.Skipf("%s is linked in; run scripts/test-redsync %s", release, newest)
	}
	// The race needs two delays: one keeps a server out of the quorum, and the other is the release.
	config := bubble.Config{TTL: expiry, Runs: 300, Faults: bubble.Faults(history.Delay)}
	config.Faults[0].Rate, config.Faults[0].Budget = new(0.05), new(40)
	search := func(options ...redsync.Option) *bubble.Result {
		return bubble.Search(t, config, func(w *bubble.World) {
			servers, orders := simredsync.NewServers(w, "redis1", "redis2", "redis3"), w.Resource("orders", fence.Checks{})
			for _, name := range []string{"A", "B"} {
				w.Process(name, func(ctx context.Context, p *bubble.Process) {
					mutex := redsync.New(servers.Pools(p)...).
						NewMutex("orders", append(options, redsync.WithExpiry(expiry))...)
					for ; ctx.Err() == nil; time.Sleep(expiry / 8) {
						asked := time.Now()
						if mutex.Lock() != nil {
							continue
						}
						if spell := min(time.Second, expiry-100*time.Millisecond-time.Since(asked)); spell > 0 {
							done := p.Guarded(orders)
							time.Sleep(spell)
							done()
						}
						_, _ = mutex.Unlock() // a lock that is not released expires
					}
				})
			}
		})
	}
	r := search(redsync.WithTries(32))
	if t.Log("\n", r); !r.Broke(invariants.ExclusiveWork) || !strings.Contains(r.String(), "'s release to") {
		t.Error("a late release should break exclusive-work")
	}
	if r := search(redsync.WithTries(1)); r.Verdict != sim.Holds {
		t.Error("one try for each Lock should hold\n", r)
	}
}

// linkedRelease reads the version from the place of redsync's source, since a
// test binary's build information lists no dependencies.
func linkedRelease(t *testing.T) string {
	f := runtime.FuncForPC(reflect.ValueOf(redsync.New).Pointer())
	file, _ := f.FileLine(f.Entry())
	_, release, ok := strings.Cut(path.Base(path.Dir(file)), "@")
	if !ok {
		t.Fatalf("cannot tell which release of redsync is at %s", file)
	}
	return release
}
