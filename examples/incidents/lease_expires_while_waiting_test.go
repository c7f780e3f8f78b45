package incidents

import (
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// etcd-io/etcd#11456. A client in the queue for a lock watches only the entries
// before its own, so it does not notice that its own has gone with its lease.
func TestLeaseExpiresWhileWaiting(t *testing.T) {
	const cast = `
version: 1
workers: 2
tasks: 2
resources: [counter]
lease: {ttl: 15s}
work: {duration: "uniform(5s, 30s)"}
invariants: {except: [evidence]}
`
	const cutWhileWaiting = cast + `faults: [{name: partition, calls: [wait], size: "uniform(16s, 30s)", rate: 0.05}]`
	// After a shorter cut the entry is still there to confirm, and goes a moment later.
	const cutBriefly = cast + `faults: [{name: partition, calls: [wait], size: "uniform(5s, 14s)", rate: 0.2}]`

	t.Run("broken", breaks(cutWhileWaiting, etcdMutex{}.design, race{
		invariants.NoLostUpdate: {"is cut off", "entry vanishes", "Lock reports success", "write lands", "write lands"},
	}))
	t.Run("fixed", holds(cutWhileWaiting, etcdMutex{confirmsEntry: true}.design))
	t.Run("remains", breaks(cutBriefly, etcdMutex{confirmsEntry: true}.design, race{
		invariants.NoLostUpdate: {"is cut off", "Lock reports success", "entry vanishes", "write lands", "write lands"},
	}))
	t.Run(
		"fenced",
		holds(cast+"faults: [partition, lease-expiry, delay]", etcdMutex{confirmsEntry: true, fencesWrites: true}.design),
	)
}

type etcdMutex struct{ confirmsEntry, fencesWrites bool }

func (m etcdMutex) design(w *sim.World) {
	const ttl = 15 * time.Second
	etcd := w.Service("etcd", history.Coordinator)
	var (
		queue    []int // the revisions of the entries, oldest first
		revision int
		renewed  = map[int]time.Duration{}
	)
	remove := func(entry int) { queue = slices.DeleteFunc(queue, func(e int) bool { return e == entry }) }
	keepAlive := func(s *sim.Server, entry int) {
		renewed[entry] = s.Now()
		s.After(ttl, func() {
			if slices.Contains(queue, entry) && s.Now() >= renewed[entry]+ttl {
				s.Note("%s's lease lapses, and its entry vanishes", s.Caller())
				remove(entry)
			}
		})
	}

	w.Worker(func(t *sim.Task) history.Outcome {
		joined, ok := sim.Call(t, etcd, "enqueue", func(s *sim.Server) []int {
			revision++
			queue = append(queue, revision)
			keepAlive(s, revision)
			return slices.Clone(queue)
		})
		if !ok {
			return history.OutcomeFailed
		}
		mine := joined[len(joined)-1]
		t.Go(func(a *sim.Actor) {
			for {
				a.Sleep(ttl / 3)
				sim.Start(a, etcd, "keep-alive", func(s *sim.Server) bool { keepAlive(s, mine); return true })
			}
		})
		defer sim.Call(t, etcd, "unlock", func(s *sim.Server) bool {
			s.Note("%s releases the lock", s.Caller())
			remove(mine)
			return true
		})

		if len(joined) > 1 {
			for first := false; !first; {
				t.Sleep(3 * time.Second)
				first, _ = sim.Call(t, etcd, "wait", func(*sim.Server) bool { return len(queue) == 0 || queue[0] >= mine })
			}
			if m.confirmsEntry {
				if exists, _ := sim.Call(t, etcd, "confirm", func(*sim.Server) bool { return slices.Contains(queue, mine) }); !exists {
					return history.OutcomeFailed
				}
			}
			t.Note("Lock reports success")
		}

		read, ok := sim.Call(t, etcd, "read", func(s *sim.Server) sim.Reply { return s.Read(fence.Grant{}) })
		if !ok {
			return history.OutcomeFailed
		}
		t.Work()
		outcome, ok := sim.Call(t, etcd, "write", func(s *sim.Server) history.Outcome {
			if m.fencesWrites && !slices.Contains(queue, mine) {
				return history.OutcomeStaleOwner
			}
			s.Write(fence.Grant{}, read, read.Value+1)
			return history.OutcomeCommitted
		})
		if !ok {
			return history.OutcomeUnknown
		}
		return outcome
	})
}
