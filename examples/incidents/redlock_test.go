package incidents

import (
	"fmt"
	"time"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// redlock is one client's handle on a lock over three Redis nodes. An incident
// brings its own way of extending the lock.
type redlock struct {
	*sim.Task
	nodes []*redisNode
	ttl   time.Duration
	// until is when the client takes its lock to end.
	until time.Duration
}

const majority = 2

type redisNode struct {
	service *sim.Service
	holder  string
	expires time.Duration
}

// redisScript runs atomically at a node, and reports whether it changed the key.
type redisScript func(n *redisNode, now time.Duration) bool

func (l *redlock) holds(n *redisNode, now time.Duration) bool {
	return n.holder == l.Name() && now < n.expires
}

func (l *redlock) set(n *redisNode, now time.Duration) bool {
	if now < n.expires {
		return false
	}
	n.holder, n.expires = l.Name(), now+l.ttl
	return true
}

func (l *redlock) touch(n *redisNode, now time.Duration) bool {
	if !l.holds(n, now) {
		return false
	}
	n.expires = now + l.ttl
	return true
}

func (l *redlock) remove(n *redisNode, now time.Duration) bool {
	if !l.holds(n, now) {
		return false
	}
	n.expires = now
	return true
}

// votes counts the nodes' answers. A node that gives none is an error.
type votes struct{ agreed, refused, errors int }

// ask runs a script on every node at once, and waits for them all.
func (l *redlock) ask(name string, script redisScript) (v votes) {
	var calls []*sim.Pending[bool]
	for _, n := range l.nodes {
		calls = append(calls, sim.Start(l.Task, n.service, name, func(s *sim.Server) bool { return script(n, s.Now()) }))
	}
	for _, call := range calls {
		switch agreed, answered := call.Wait(); {
		case !answered:
			v.errors++
		case agreed:
			v.agreed++
		default:
			v.refused++
		}
	}
	return v
}

// validSince sets the deadline of a lock that was asked for at start, less an
// allowance for drift, and reports whether any of it is left.
func (l *redlock) validSince(start time.Duration) bool {
	l.until = start + l.ttl - l.ttl/100
	return l.Now() < l.until
}

func (l *redlock) lock() {
	for {
		if start := l.Now(); l.ask("lock", l.set).agreed >= majority && l.validSince(start) {
			l.Note("took the lock")
			return
		}
		l.ask("unlock", l.remove)
		l.SleepBetween(l.ttl/10, l.ttl/2)
	}
}

// redlockClients each take the lock, do one step, extend the lock, and work on if
// they believe that there is time.
func redlockClients(ttl time.Duration, extend func(*redlock) bool) func(*sim.World) {
	return func(w *sim.World) {
		honest := w.Invariant("honest-extend")
		app := w.Service("application", history.Target)
		var nodes []*redisNode
		for i := range 3 {
			nodes = append(nodes, &redisNode{service: w.Service(fmt.Sprint("redis-", i+1), history.Service)})
		}
		w.Worker(func(t *sim.Task) history.Outcome {
			l := &redlock{Task: t, nodes: nodes, ttl: ttl}
			l.lock()
			defer l.ask("unlock", l.remove)
			sim.Call(t, app, "step", func(*sim.Server) bool { return true })
			if !extend(l) {
				return history.OutcomeStaleOwner
			}
			keys := 0
			for _, n := range nodes {
				if l.holds(n, t.Now()) {
					keys++
				}
			}
			honest.Require(keys >= majority, "Extend reported success, but %d of 3 nodes have %s's key", keys, t.Name())
			if work := ttl / 2; t.Now()+work < l.until {
				t.Guarded(func() { t.Sleep(work) })
			}
			return history.OutcomeSkipped
		})
	}
}
