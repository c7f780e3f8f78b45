package command

import (
	"fmt"
	"time"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/spec"
)

// run is the processes that one run has borrowed. It is a [model.Commands].
type run struct {
	pool *Pool
	plan *model.Plan
	now  func() time.Duration

	borrowed []*process
	worker   *process
	tasks    int
	// broken is the process whose failure err is.
	broken *process
	err    error
}

func (r *run) End() error {
	for _, p := range r.borrowed {
		if p != r.broken && r.err == nil {
			r.pool.put(p)
		} else if p != r.broken {
			p.close() // its tasks were never told that the run is over
		}
	}
	if r.err != nil {
		r.pool.fail(r.err)
	}
	return r.err
}

func (r *run) borrow(as role, c *spec.Command, b begin) *process {
	p, err := r.pool.take(as, c)
	r.check(p, err)
	r.borrowed = append(r.borrowed, p)
	b.header = header{"begin"}
	b.Contract = r.plan.Scenario.Contract
	r.tell(p, b)
	return p
}

// check ends the run if a process has failed.
func (r *run) check(p *process, err error) {
	if err != nil {
		r.broken = p
		r.err = err
		panic(err)
	}
}

// ask ends the run unless the answer is one to act on. An exception in the code
// under test is a finding like any other, and its process lives on.
func (r *run) ask(p *process, m message) answer {
	r.check(r.broken, r.err) // an abort may have failed
	a, err := p.exchange(m)
	r.check(p, err)
	if a.Error != "" {
		panic(model.Raised(fmt.Sprintf("The %s's command raised an error: %s", p.role, text.Shorten(a.Error, 500))))
	}
	return a
}

// tell sends a message that needs only to be acknowledged.
func (r *run) tell(p *process, m message) {
	r.require(p, r.ask(p, m).OK, `the answer to this is {"ok": true}`)
}

func (r *run) require(p *process, ok bool, rule string) {
	if !ok {
		r.check(p, p.misspoke(rule))
	}
}
