// Package command runs a scenario's commands: workers and targets in any language,
// which speak JSON lines on standard input and output. docs/any-language.md
// defines the protocol.
//
// The two sides take strict turns, so a command never races the simulator. A
// process serves one run at a time, and many runs in turn.
package command

import (
	"strings"
	"sync"
	"time"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/sim/spec"
)

// Pool keeps processes between runs. It starts one only when none is idle, so
// there are as many as there are runs at once.
type Pool struct {
	onFailure func()

	mu    sync.Mutex
	idle  map[string][]*process
	first error
}

// NewPool returns an empty pool, which calls onFailure whenever a command fails.
func NewPool(onFailure func()) *Pool {
	return &Pool{onFailure: onFailure, idle: map[string][]*process{}}
}

// Host is a [model.Host].
func (p *Pool) Host(plan *model.Plan, now func() time.Duration) model.Commands {
	return &run{pool: p, plan: plan, now: now}
}

// Err is the first failure of any command.
func (p *Pool) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.first
}

// Close ends every process, and whatever each has started. No run may be under way.
func (p *Pool) Close() {
	var closing sync.WaitGroup
	for _, processes := range p.idle {
		for _, one := range processes {
			closing.Go(one.close)
		}
	}
	closing.Wait()
	clear(p.idle)
}

func identity(r role, c *spec.Command) string {
	return string(r) + "\x00" + c.Dir + "\x00" + strings.Join(c.Args, "\x00")
}

func (p *Pool) take(r role, c *spec.Command) (*process, error) {
	id := identity(r, c)
	p.mu.Lock()
	if idle := p.idle[id]; len(idle) > 0 {
		defer p.mu.Unlock()
		p.idle[id] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	p.mu.Unlock()
	return start(r, *c)
}

func (p *Pool) put(one *process) {
	id := identity(one.role, &one.command)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle[id] = append(p.idle[id], one)
}

func (p *Pool) fail(err error) {
	p.mu.Lock()
	if p.first == nil {
		p.first = err
	}
	p.mu.Unlock()
	p.onFailure()
}
