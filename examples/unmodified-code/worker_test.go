package worker_test

import (
	"context"
	"errors"
	"testing"
	"time"

	worker "github.com/fencesim/fencesim/examples/unmodified-code"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

var config = bubble.Config{TTL: worker.TTL}

func TestBroken(t *testing.T) {
	r := bubble.Search(t, config, world(worker.Broken))
	t.Log("\n", r)
	if !r.Broke(invariants.NoStaleApply) || !r.Reruns[0].Exact() {
		t.Error("the zombie write should be found, and replay exactly")
	}
}

func TestRepaired(t *testing.T) {
	bubble.Check(t, config, world(worker.Repaired))
}

// world has two workers, a lease service, and a store that checks tokens.
func world(job worker.Job) func(*bubble.World) {
	return func(w *bubble.World) {
		server := &leaseServer{Service: w.Service("leases")}
		orders := w.Resource("orders", fence.Checks{HighestToken: true, FencedReads: true})
		for _, name := range []string{"A", "B"} {
			w.Process(name, func(ctx context.Context, p *bubble.Process) {
				worker.Run(
					ctx,
					leases{p, server},
					counter{p, orders},
					func(ctx context.Context, c worker.Counter, token uint64) error {
						defer p.Believe(orders, fence.Token(token))()
						return job(ctx, c, token)
					},
				)
			})
		}
	}
}

var errNotYours = errors.New("the lease is not yours")

// leaseServer is the simulated service's state.
type leaseServer struct {
	*bubble.Service
	token   uint64
	expires time.Time
}

// leases is one process's worker.Leases. The function in each call runs at the server.
type leases struct {
	p *bubble.Process
	s *leaseServer
}

func (l leases) Claim(ctx context.Context) (uint64, error) {
	return bubble.Call(ctx, l.p, l.s.Service, "claim", "orders", func() (uint64, error) {
		if l.s.Now().Before(l.s.expires) {
			return 0, errNotYours
		}
		l.s.token, l.s.expires = l.s.token+1, l.s.Now().Add(worker.TTL)
		return l.s.token, nil
	})
}

func (l leases) Renew(ctx context.Context, token uint64) error {
	return l.expireIn(ctx, "renewal", token, worker.TTL)
}

func (l leases) Release(ctx context.Context, token uint64) error {
	return l.expireIn(ctx, "release", token, 0)
}

func (l leases) expireIn(ctx context.Context, operation string, token uint64, d time.Duration) error {
	_, err := bubble.Call(ctx, l.p, l.s.Service, operation, "orders", func() (struct{}, error) {
		if token != l.s.token || !l.s.Now().Before(l.s.expires) {
			return struct{}{}, errNotYours
		}
		l.s.expires = l.s.Now().Add(d)
		return struct{}{}, nil
	})
	return err
}

// counter is one process's worker.Counter.
type counter struct {
	p *bubble.Process
	r *bubble.Resource
}

func (c counter) Read(ctx context.Context, token uint64) (int64, error) {
	return c.r.Read(ctx, c.p, fence.Token(token))
}

func (c counter) Write(ctx context.Context, token uint64, value int64) error {
	return c.r.Write(ctx, c.p, fence.Token(token), value)
}
