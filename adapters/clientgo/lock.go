// Package clientgo runs client-go's real leader election, in a [bubble.World],
// against a simulated API server.
//
//	api := clientgo.NewAPIServer(w, "api")
//	w.Process("A", func(ctx context.Context, p *bubble.Process) {
//		leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
//			Lock: api.Lock(p, "default", "orders"),
//			...
//		})
//	})
//
// Importing the package takes the rate limit out of apimachinery's
// runtime.ErrorHandlers. The limit remembers when it last ran, so it would sleep
// for years on entering a bubble, and let one run change the next.
package clientgo

import (
	"context"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

func init() {
	const rateLimit = 1 // after the handler that logs
	if len(utilruntime.ErrorHandlers) > rateLimit {
		utilruntime.ErrorHandlers = slices.Delete(utilruntime.ErrorHandlers, rateLimit, rateLimit+1)
	}
}

// Lock is a process's lock on a Lease, under the process's name. It is
// client-go's own LeaseLock; only the calls that it makes are simulated.
func (a *APIServer) Lock(p *bubble.Process, namespace, name string) resourcelock.Interface {
	return &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: name},
		Client:     client{from: p, to: a},
		LockConfig: resourcelock.ResourceLockConfig{Identity: p.Name()},
	}
}

// client has the three calls that a LeaseLock makes.
type client struct {
	coordinationclient.LeaseInterface
	from      *bubble.Process
	to        *APIServer
	namespace string
}

func (c client) Leases(namespace string) coordinationclient.LeaseInterface {
	c.namespace = namespace
	return c
}

func (c client) Get(ctx context.Context, name string, _ metav1.GetOptions) (*coordinationv1.Lease, error) {
	return c.call(ctx, "get", name, c.to.get)
}

func (c client) Create(
	ctx context.Context,
	lease *coordinationv1.Lease,
	_ metav1.CreateOptions,
) (*coordinationv1.Lease, error) {
	sent := lease.DeepCopy()
	return c.call(
		ctx,
		"create",
		sent.Name,
		func(k key) (*coordinationv1.Lease, error) { return c.to.create(c.from, k, sent) },
	)
}

func (c client) Update(
	ctx context.Context,
	lease *coordinationv1.Lease,
	_ metav1.UpdateOptions,
) (*coordinationv1.Lease, error) {
	sent := lease.DeepCopy()
	return c.call(
		ctx,
		"update",
		sent.Name,
		func(k key) (*coordinationv1.Lease, error) { return c.to.update(c.from, k, sent) },
	)
}

func (c client) call(
	ctx context.Context,
	verb, name string,
	serve func(key) (*coordinationv1.Lease, error),
) (*coordinationv1.Lease, error) {
	k := key{Namespace: c.namespace, Name: name}
	lease, err := bubble.Call(
		ctx,
		c.from,
		c.to.service,
		verb,
		k.String(),
		func() (*coordinationv1.Lease, error) { return serve(k) },
	)
	if err != nil {
		return &coordinationv1.Lease{}, err // as the real client does
	}
	return lease, nil
}
