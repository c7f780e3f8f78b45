package timeline

import (
	"fmt"
	"strings"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// ownership puts the monitor's account of who holds what into the words of a step.
type ownership struct {
	h                       *history.History
	logged                  bool
	holds, beliefs, zombies *sweep[fence.Resource]
	// seesGrants is false for code of which only the beliefs are known, or no lock at all.
	seesGrants bool
	// believed has the resources of which a belief has been recorded so far.
	believed map[fence.Resource]bool
	// lockOf has the records of a program that are guarded by a lock of another name.
	lockOf map[fence.Resource]fence.Resource
}

func (t *Timeline) newOwnership(logged bool) *ownership {
	h := t.History
	byResource := func(t *monitor.Tenure) fence.Resource { return t.Resource }
	o := &ownership{
		h:          h,
		logged:     logged,
		holds:      newSweep(t.tenures.Holds, byResource),
		beliefs:    newSweep(t.tenures.Beliefs, byResource),
		zombies:    newSweep(t.tenures.Zombies, byResource),
		seesGrants: len(t.tenures.Holds) > 0 || len(t.tenures.Beliefs) == 0 && !narrate.IsOfPrograms(h),
		believed:   map[fence.Resource]bool{},
		lockOf:     map[fence.Resource]fence.Resource{},
	}
	if narrate.IsOfPrograms(h) {
		for i, facts := range monitor.Follow(h) {
			if e := &h.Events[i]; e.Grant != 0 && int(e.Grant) < len(facts.Grants) {
				o.lockOf[e.Resource] = facts.Grants[e.Grant].Resource
			}
		}
	}
	return o
}

func (o *ownership) describe(s *Step, event int, facts *monitor.Facts) {
	resource := o.h.Events[event].Resource
	if lock, ok := o.lockOf[resource]; ok {
		resource = lock
	}
	holds := o.holds.after(event, resource)
	beliefs := o.beliefs.after(event, resource)
	o.believed[resource] = o.believed[resource] || len(beliefs) > 0
	s.Owner = listed(holds, o.holder)
	s.Believers = listed(beliefs, o.holder)
	s.Zombie = len(o.zombies.after(event, resource)) > 0
	s.Generation = NotRecorded

	// A log may begin in the middle of a grant, and a program is seen only from its servers.
	if o.logged && !o.believed[resource] || narrate.IsOfPrograms(o.h) {
		s.Believers = NotRecorded
	}
	switch {
	case !o.seesGrants, !hasResource(o.h, resource), o.logged && facts.Resources[resource].Latest == 0:
		s.Owner = NotRecorded
	case !narrate.IsOfPrograms(o.h):
		s.Generation = o.generation(resource, holds, facts)
	}
}

func (o *ownership) holder(t *monitor.Tenure) string {
	return text.Terminal(narrate.Actor(o.h, t.Actor))
}

// generation is that of each live grant, or else of the latest. Each name of a resource counts its own.
func (o *ownership) generation(resource fence.Resource, holds []*monitor.Tenure, facts *monitor.Facts) string {
	absent := None
	if o.logged {
		absent = NotRecorded
	}
	token := func(g *monitor.Grant) string {
		switch {
		case g.Token == 0:
			return absent
		case int(g.Key) >= len(o.h.Setup.Resources) && int(g.Key) < len(o.h.Setup.Keys):
			return fmt.Sprintf("%d (as %s)", g.Token, text.Terminal(o.h.Setup.Keys[g.Key]))
		}
		return fmt.Sprint(g.Token)
	}
	if len(holds) > 0 {
		return listed(holds, func(t *monitor.Tenure) string { return token(&facts.Grants[t.Grant]) })
	}
	id := facts.Resources[resource].Latest
	if id == 0 {
		return token(&monitor.Grant{Token: o.h.Setup.Resources[resource].Generation})
	}
	latest := &facts.Grants[id]
	if latest.Token != 0 && (latest.Status == history.Reclaimed || latest.Status == history.Forgotten) {
		return token(latest) + " has been " + latest.Status.String()
	}
	return token(latest)
}

func listed(tenures []*monitor.Tenure, word func(*monitor.Tenure) string) string {
	const most = 6
	if len(tenures) == 0 {
		return Nobody
	}
	var words []string
	for _, t := range tenures[:min(len(tenures), most)] {
		words = append(words, word(t))
	}
	if len(tenures) > most {
		words = append(words, text.Number(len(tenures)-most)+" more")
	}
	return strings.Join(words, " and ")
}

func hasResource(h *history.History, r fence.Resource) bool {
	return r >= 0 && int(r) < len(h.Setup.Resources)
}
