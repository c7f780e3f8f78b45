package bubble

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/search/watchdog"
)

// The errors that the simulation itself gives a call. A call whose context ends
// returns the context's error.
var (
	// ErrTimeout: no reply came within [Config.Timeout]. The request may have taken effect, or may yet.
	ErrTimeout = errors.New("the call timed out")
	// ErrUnavailable: the service was failing over, and did nothing.
	ErrUnavailable = errors.New("the service is unavailable")

	errMisused = errors.New("the call was not made")
)

// Call sends a request from p to s, and waits for the reply.
//
// When the request arrives, the scheduler runs serve, with every goroutine of
// every process at rest. It must not block or sleep. It may run after Call has
// returned, or never, or twice, so it should copy what it needs from the caller.
//
// Stories name the call by its operation, such as "renew" or "EVAL extend". The
// key orders the calls that p makes at one instant, with one operation, to one
// service; give what the call is about, and nothing random.
func Call[T any](ctx context.Context, p *Process, s *Service, operation, key string, serve func() (T, error)) (T, error) {
	a := p.call(ctx, s, operation, key, func() answer {
		value, err := serve()
		return answer{value, err}
	})
	value, _ := a.value.(T)
	return value, a.err
}

type answer struct {
	value any
	err   error
}

type call struct {
	ctx            context.Context
	from           *Process
	to             *Service
	operation, key string
	serve          func() answer
	stack          []uintptr
	answer         chan answer

	// The rest is set when the call is sent.
	// nth counts the process's earlier calls on its route.
	nth      uint32
	deadline time.Duration
	answered bool
	// serial orders the run's calls by when they were sent, and arrival by when they arrived.
	serial, arrival int
	// reorder is the key in record.harmless of the fault that holds its request back, or zero.
	reorder int
}

func (p *Process) call(ctx context.Context, s *Service, operation, key string, serve func() answer) answer {
	var stack [24]uintptr
	c := &call{ctx: ctx, from: p, to: s, operation: operation, key: key, serve: serve, answer: make(chan answer, 1)}
	c.stack = stack[:runtime.Callers(2, stack[:])]
	if !p.w.accept(c) {
		return answer{err: errMisused}
	}
	p.w.wake()
	select {
	case a := <-c.answer:
		return a
	case <-ctx.Done():
		// The scheduler ends the call, so that it never races with the reply.
		p.w.wake()
		return <-c.answer
	}
}

func (w *World) accept(c *call) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.to.w != w {
		w.misuse("the call at %s goes to a service of another run; make every service in the setup function", c.site())
		return false
	}
	w.fresh = append(w.fresh, c)
	return true
}

func (w *World) wake() {
	select {
	case w.poke <- struct{}{}:
	default:
	}
}

func (c *call) site() string { return userSite(framesOf(c.stack)) }

// compare orders calls that were made at one instant, in whatever order Go ran
// their goroutines. It uses places in the source, since addresses differ between builds.
func (c *call) compare(d *call) int {
	order := cmp.Or(cmp.Compare(c.from.actor, d.from.actor), cmp.Compare(c.to.actor, d.to.actor),
		cmp.Compare(c.operation, d.operation), cmp.Compare(c.key, d.key))
	if order != 0 {
		return order
	}
	return slices.CompareFunc(framesOf(c.stack), framesOf(d.stack), func(a, b watchdog.Frame) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Line, b.Line))
	})
}
