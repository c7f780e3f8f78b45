package clientgo_test

import (
	"context"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"

	"github.com/fencesim/fencesim/adapters/clientgo"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

// calm makes one process's run with no fault, in which want must be given only true.
func calm(
	t *testing.T,
	main func(ctx context.Context, p *bubble.Process, api *clientgo.APIServer, want func(bool, string)),
) {
	t.Helper()
	r := bubble.Search(t, bubble.Config{TTL: time.Minute, Runs: 1, Faults: bubble.Faults()}, func(w *bubble.World) {
		api, rule := clientgo.NewAPIServer(w, "api"), w.Invariant("as-kubernetes")
		w.Process("A", func(ctx context.Context, p *bubble.Process) {
			main(ctx, p, api, func(ok bool, what string) { rule.Require(p, ok, "Not so: %s.", what) })
		})
	})
	if r.Verdict != sim.Holds {
		t.Error(r)
	}
}

func TestTheServerComparesVersions(t *testing.T) {
	calm(t, func(ctx context.Context, p *bubble.Process, api *clientgo.APIServer, want func(bool, string)) {
		first, second := api.Lock(p, "default", "orders"), api.Lock(p, "default", "orders")
		heldBy := func(name string) resourcelock.LeaderElectionRecord {
			return resourcelock.LeaderElectionRecord{HolderIdentity: name, LeaseDurationSeconds: 15}
		}
		_, _, err := first.Get(ctx)
		want(apierrors.IsNotFound(err), "a new lease is not found")
		want(first.Create(ctx, heldBy("one")) == nil, "it can be created")
		want(apierrors.IsAlreadyExists(second.Create(ctx, heldBy("two"))), "it is created only once")
		_, _, err = second.Get(ctx)
		want(err == nil && second.Update(ctx, heldBy("two")) == nil, "a fresh version can be updated")
		want(apierrors.IsConflict(first.Update(ctx, heldBy("one"))), "a stale version conflicts")
		record, _, err := first.Get(ctx)
		want(err == nil && record.HolderIdentity == "two", "a conflict changes nothing")
		_, _, err = api.Lock(p, "other", "orders").Get(ctx)
		want(apierrors.IsNotFound(err), "namespaces are separate")
	})
}

func TestHandlingAnErrorTakesNoTime(t *testing.T) {
	calm(t, func(ctx context.Context, p *bubble.Process, api *clientgo.APIServer, want func(bool, string)) {
		_, _, err := api.Lock(p, "default", "orders").Get(ctx)
		start := time.Now()
		for range 2 {
			utilruntime.HandleErrorWithLogger(klog.Logger{}, err, "an error")
		}
		want(time.Since(start) == 0, "no handler sleeps")
	})
}

func TestTheServerRefusesALeaseOfUnderASecond(t *testing.T) {
	calm(t, func(ctx context.Context, p *bubble.Process, api *clientgo.APIServer, want func(bool, string)) {
		err := api.Lock(p, "default", "orders").Create(ctx, resourcelock.LeaderElectionRecord{HolderIdentity: "A"})
		want(apierrors.IsInvalid(err), "a lease of 0 seconds is invalid")
	})
}
