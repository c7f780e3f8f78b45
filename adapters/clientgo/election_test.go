package clientgo_test

import (
	"context"
	"testing"
	"time"

	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"

	"github.com/fencesim/fencesim/adapters/clientgo"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

const (
	leaseDuration, renewDeadline, retryPeriod = 15 * time.Second, 10 * time.Second, 2 * time.Second

	releasesOwnLease invariants.Name = "releases-own-lease"
)

// election makes a world of two candidates, whose work ends the moment that they
// are told that they no longer lead.
func election(releaseOnCancel bool) func(*bubble.World) {
	return electionWith(timings{leaseDuration, renewDeadline, retryPeriod}, releaseOnCancel)
}

type timings struct{ lease, deadline, retry time.Duration }

func electionWith(set timings, releaseOnCancel bool) func(*bubble.World) {
	return func(w *bubble.World) {
		api := clientgo.NewAPIServer(w, "api")
		orders, rule := w.Resource("orders", fence.Checks{}), w.Invariant(releasesOwnLease)
		for _, name := range []string{"A", "B"} {
			w.Process(name, func(ctx context.Context, p *bubble.Process) {
				ctx = klog.NewContext(ctx, klog.Logger{}) // logs nothing
				leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
					Lock:          &watchedLock{Interface: api.Lock(p, "default", "orders"), p: p, rule: rule},
					LeaseDuration: set.lease, RenewDeadline: set.deadline, RetryPeriod: set.retry,
					ReleaseOnCancel: releaseOnCancel,
					Callbacks: leaderelection.LeaderCallbacks{
						OnStartedLeading: func(ctx context.Context) {
							defer p.Believe(orders, 0)()
							defer p.Guarded(orders)()
							<-ctx.Done()
						},
						OnStoppedLeading: func() {},
					},
				})
			})
		}
	}
}

// watchedLock judges releases. An update succeeds only against the record that
// the lock saw last, so that record says whose lease was replaced.
type watchedLock struct {
	resourcelock.Interface
	p      *bubble.Process
	rule   *bubble.Rule
	holder string
}

func (l *watchedLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err == nil {
		l.holder = record.HolderIdentity
	}
	return record, raw, err
}

func (l *watchedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	err := l.Interface.Update(ctx, record)
	if err == nil {
		blanked := record.HolderIdentity == "" && l.holder != "" && l.holder != l.Identity()
		l.rule.Require(l.p, !blanked, "%s blanked a lease that %s held.", l.Identity(), l.holder)
		l.holder = record.HolderIdentity
	}
	return err
}

// stalls lets the search hold a candidate's calls that many times in a run, when
// and for as long as it likes.
func stalls(times int) bubble.Config {
	c := bubble.Config{TTL: leaseDuration, Timeout: renewDeadline, Runs: 1000, Faults: bubble.Faults(history.Stall)}
	c.Faults[0].Budget = &times
	return c
}

func TestWithReleaseOnCancelOneStallMakesTwoLeaders(t *testing.T) {
	r := bubble.Search(t, stalls(1), election(true))
	t.Log("\n", r)
	if len(r.Broken) != 2 || !r.Broke(invariants.ExclusiveWork) || !r.Broke(releasesOwnLease) {
		t.Error("the leaders should overlap, and the old one should blank its successor's lease")
	}
	for i, rerun := range r.Reruns {
		if !rerun.Exact() {
			t.Errorf("%s: %s", r.Broken[i].Invariant, rerun)
		}
	}
}

func TestWithoutReleaseOnCancelOneStallIsSafe(t *testing.T) {
	r := bubble.Search(t, stalls(1), election(false))
	t.Log("\n", r)
	if r.Verdict != sim.Holds || len(r.Warnings) > 0 {
		t.Error("it should hold, and every seed should give one run")
	}
}

// A leader counts its deadline from a renewal's reply, and its rivals count from
// the write. One slow reply, and then an outage, use up the margin between them.
func TestWithoutReleaseOnCancelMoreFaultsStillMakeTwoLeaders(t *testing.T) {
	r := bubble.Search(t, bubble.Config{TTL: leaseDuration, Timeout: renewDeadline, Runs: 1000}, election(false))
	t.Log("\n", r)
	if len(r.Broken) != 1 || !r.Broke(invariants.ExclusiveWork) {
		t.Error("the leaders should overlap, and no lease should be blanked")
	}
}
