package program

import (
	"time"

	"github.com/fencesim/fencesim/internal/program/judge"
	"github.com/fencesim/fencesim/internal/search/aim"
)

// setScene tells an aimed search what its next questions are about.
func (r *run) setScene(c call) {
	if r.choices.SetScene == nil {
		return
	}
	var holders uint64
	for i, n := range r.nodes {
		if n.life != nil && n.life.judged.Lapse() > 0 {
			holders |= 1 << (i % 64)
		}
	}
	scene := aim.Scene{Decisive: c.role > judge.Read, Settled: r.aftermath.isOver(r.Now(), holders, r.plan.lease)}
	switch {
	case c.node.life.judged.Lapse() > 0:
		scene.Standing = aim.Holding
	case holders != 0:
		scene.Standing = aim.Waiting
	}
	r.choices.SetScene(scene)
}

// aftermath is the time in which a fault plays out: until it has ended, and then until a lock has been taken or given
// up, or two leases have passed.
type aftermath struct {
	lasts    bool
	faultEnd time.Duration
	// holders has a bit for each process that held a lock when the fault had ended, once isWatching is set.
	holders    uint64
	isWatching bool
}

func (a *aftermath) begin(faultEnd time.Duration) {
	*a = aftermath{lasts: true, faultEnd: max(a.faultEnd, faultEnd)}
}

func (a *aftermath) isOver(now time.Duration, holders uint64, lease time.Duration) bool {
	switch {
	case now < a.faultEnd:
	case now-a.faultEnd > 2*lease, a.isWatching && holders != a.holders:
		a.lasts = false
	default:
		a.holders = holders
		a.isWatching = true
	}
	return !a.lasts
}
