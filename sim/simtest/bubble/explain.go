package bubble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// explainStall finds the goroutine that keeps time from moving.
func (w *World) explainStall(all []goroutine) {
	awake := slices.DeleteFunc(
		slices.Clone(all),
		func(g goroutine) bool { return g.durable || g.ours && g.site == unknownSite },
	)
	if len(awake) == 0 {
		w.violateAfterwards(
			NoHang,
			"",
			fmt.Sprintf("Nothing happened for %s of real time, and no goroutine shows why.", w.plan.Patience),
		)
		return
	}
	g := awake[max(slices.IndexFunc(awake, func(g goroutine) bool { return g.busy() }), 0)]
	why := fmt.Sprintf("%s waits %s for something outside the simulation (%s), so simulated time cannot move. "+
		"Make channels, pools and connections inside the setup function, and do no real I/O.", g.name(), g.where(), g.state)
	switch {
	case g.busy():
		why = fmt.Sprintf("%s spun %s for %s of real time. Simulated time moves only while every goroutine is blocked.",
			g.name(), g.where(), w.plan.Patience)
	case strings.Contains(g.state, "Mutex"):
		why = fmt.Sprintf("%s waits for a mutex %s", g.name(), strings.TrimSuffix(g.where(), ","))
		if c := slices.IndexFunc(all, func(c goroutine) bool { return c.calling && c.process == g.process }); c >= 0 {
			why += ", while its call at " + all[c].site + " is in flight"
		}
		why += ". Simulated time cannot move while a goroutine waits for a mutex: " +
			"hold none across a call or a sleep, or use a channel as the lock."
	}
	w.violateAfterwards(NoHang, g.process, why)
}

// explainLeftovers names a process that never returned, or else a goroutine that outlived one.
func (w *World) explainLeftovers(all []goroutine) {
	grace := text.Duration(w.plan.grace())
	for _, p := range w.processes {
		if p.returned {
			continue
		}
		site := unknownSite
		if i := slices.IndexFunc(all, func(g goroutine) bool { return g.main && g.process == p.name }); i >= 0 {
			site = all[i].site
		}
		w.violateAfterwards(
			invariants.Progress,
			p.name,
			fmt.Sprintf(
				"%s was told to stop and every fault had healed, and %s later it was still waiting at %s.",
				p.name,
				grace,
				site,
			),
		)
		return
	}
	all = slices.DeleteFunc(all, func(g goroutine) bool { return g.ours })
	if len(all) == 0 {
		w.violateAfterwards(NoLeak, "", "A goroutine was left behind.")
		return
	}
	g := all[0]
	why := fmt.Sprintf(
		"%s left a goroutine waiting %s",
		cmp.Or(g.process, "The code under test"),
		strings.TrimSuffix(g.where(), ","),
	)
	if g.origin != unknownSite {
		why += ", started at " + g.origin
	}
	w.violateAfterwards(NoLeak, g.process, fmt.Sprintf("%s (%s left in all).", why, text.Count(len(all), "goroutine")))
}

// violateAfterwards is violate for a run that is over, whose clock cannot be read from outside.
func (w *World) violateAfterwards(name invariants.Name, process, why string) {
	actor := max(slices.IndexFunc(w.setup.Actors, func(a history.ActorInfo) bool { return a.Name == process }), 0)
	var at time.Duration
	if n := len(w.events); n > 0 {
		at = w.events[n-1].At
	}
	known := len(w.events)
	w.violate(name, history.Actor(actor), why)
	if len(w.events) > known {
		w.events[known].At = at
	}
}
