package incidents

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// etcd-io/etcd#15247. A leader's disk stalls its Raft loop while its lease timers
// run on, so it goes on judging leases after another server has been elected.
func TestStalledLeaderRevokesLeases(t *testing.T) {
	const diskStall = `
version: 1
workers: 1
tasks: 1
lease: {ttl: 20s}
faults: [{name: stall, calls: [tick], size: 30s, budget: 1, rate: 0.1}]
`
	t.Run("broken", breaks(diskStall, etcdCluster{clientAt: "server-2"}.design, race{
		"renewed-lease-lives": {"server-1 hangs", "is elected", "revocation is queued", "server-1 revokes"},
	}))
	t.Run("fixed", holds(diskStall, etcdCluster{clientAt: "server-2", confirmsLead: true}.design))

	// With its client at the stalled leader, the renewals are acknowledged there and go no further.
	t.Run("variant broken", breaks(diskStall, etcdCluster{clientAt: "server-1"}.design, race{
		"renewed-lease-lives": {"server-1 hangs", "is elected", "revocation is queued", "after server-1 renewed it"},
	}))
	t.Run("variant fixed", holds(diskStall, etcdCluster{clientAt: "server-1", confirmsLead: true}.design))
}

type etcdCluster struct {
	clientAt     string
	confirmsLead bool
}

func (c etcdCluster) design(w *sim.World) {
	const ttl, tick, election = 20 * time.Second, 3 * time.Second, 8 * time.Second
	lives := w.Invariant("renewed-lease-lives")
	quorum := w.Service("quorum", history.Service) // stands for whatever a majority has agreed
	var (
		elected, renewedBy = "server-1", "server-1"
		heard, renewedAt   time.Duration
		revoked            bool
		renewals           = map[string]*sim.Mailbox[struct{}]{}
	)

	w.Worker(func(t *sim.Task) history.Outcome {
		for range 10 {
			t.Sleep(ttl / 4)
			renewals[c.clientAt].Send(t, "renewal", struct{}{})
		}
		return history.OutcomeSkipped
	})

	for _, me := range []string{"server-1", "server-2", "server-3"} {
		renewals[me] = new(sim.Mailbox[struct{}])
		leader, deadline, ticked, expired := elected, ttl, time.Duration(0), false

		lessor := func(a *sim.Actor) {
			for {
				_, renewal := renewals[me].Receive(a, tick)
				lapsed := a.Now() > deadline && !expired
				if c.confirmsLead && leader == me && (renewal || lapsed) && a.Now()-ticked > 2*tick {
					leader, _ = sim.Call(a, quorum, "confirm", func(*sim.Server) string { return elected })
				}
				switch {
				case leader != me && renewal:
					renewals[leader].Send(a, "renewal", struct{}{})
				case leader != me:
				case renewal:
					deadline, renewedAt, renewedBy = a.Now()+ttl, a.Now(), me
				case lapsed:
					a.Note("the lease has expired, and its revocation is queued")
					expired = true
				}
			}
		}

		w.Actor(me, func(a *sim.Actor) {
			for a.Go(lessor); !revoked; a.Sleep(tick) {
				now, _ := sim.Call(a, quorum, "tick", func(s *sim.Server) string {
					if elected != me && s.Now()-heard > election {
						s.Note("%s is elected", me)
						elected = me
					}
					if elected == me {
						heard = s.Now()
					}
					return elected
				})
				if now == me && leader != me {
					deadline = a.Now() + ttl // a new leader starts every lease afresh
				}
				if leader, ticked = now, a.Now(); expired { // a follower's proposal is forwarded, and commits
					revoked, _ = sim.Call(a, quorum, "revoke", func(s *sim.Server) bool {
						age := s.Now() - renewedAt
						lives.Require(
							age >= ttl,
							"%s revokes the lease %v after %s renewed it",
							me,
							age.Round(time.Second),
							renewedBy,
						)
						return true
					})
				}
			}
		})
	}
}
