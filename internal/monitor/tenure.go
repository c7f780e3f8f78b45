package monitor

import (
	"iter"
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Follow yields the index of each event of a finished history, with the facts as that event leaves them. An event
// that names what the setup lacks, as those of a run with no resource do, changes no fact.
func Follow(h *history.History) iter.Seq2[int, *Facts] {
	return func(yield func(int, *Facts) bool) {
		m := New(&h.Setup, nil)
		for i := range h.Events {
			if e := &h.Events[i]; m.knows(e) {
				m.Observe(e)
			}
			if !yield(i, &m.Facts) {
				return
			}
		}
	}
}

func (f *Facts) knows(e *history.Event) bool {
	atTarget := e.Kind >= history.Read && e.Kind <= history.Touched
	return e.Actor >= 0 && int(e.Actor) < len(f.Actors) &&
		e.Resource >= 0 && int(e.Resource) < len(f.Resources) &&
		(!atTarget || int(e.Target) < len(f.Setup.Targets))
}

// Tenure is a stretch of a history in which a worker stood in one relation to a grant.
type Tenure struct {
	Actor    history.Actor
	Resource fence.Resource
	Grant    fence.GrantID
	// From is the event that starts it, and To the first event that is not part of it, or the number of events.
	From, To int
	// Since and Until are its times, which can fall between events.
	Since, Until time.Duration
}

// Tenures says who held what throughout a history.
type Tenures struct {
	// Holds has the stretches in which a grant was live, as [Facts.Live] tells the checkers.
	Holds []Tenure
	// Beliefs run from CLAIMED until the worker lets go, records STALE_OWNER, ends its task, claims again or dies.
	Beliefs []Tenure
	// Zombies are the parts of beliefs that outlast their grants.
	Zombies []Tenure
}

// TenuresOf follows a whole history.
func TenuresOf(h *history.History) Tenures {
	s := tenureScan{
		events:   h.Events,
		latest:   map[fence.GrantID]int{},
		open:     map[fence.GrantID]bool{},
		believes: map[history.Actor]map[fence.Resource]int{},
	}
	for i, f := range Follow(h) {
		s.lapse(i, f)
		if e := &h.Events[i]; f.knows(e) {
			s.grant(i, e, f)
			s.belief(i, e)
		}
	}
	s.findZombies()
	return s.Tenures
}

type tenureScan struct {
	Tenures
	events []history.Event
	// latest indexes each grant's last entry in Holds, and open has the grants that are neither released nor reclaimed.
	latest map[fence.GrantID]int
	open   map[fence.GrantID]bool
	// forgotten lists the live grants that end with time alone.
	forgotten []fence.GrantID
	// believes indexes the entries of Beliefs that have not ended.
	believes map[history.Actor]map[fence.Resource]int
}

// begin makes a tenure that lasts to the end of the history, until it is ended.
func (s *tenureScan) begin(i int, actor history.Actor, resource fence.Resource) Tenure {
	n := len(s.events)
	return Tenure{actor, resource, s.events[i].Grant, i, n, s.events[i].At, s.events[n-1].At}
}

func (t *Tenure) end(i int, at time.Duration) {
	t.To = i
	t.Until = max(at, t.Since)
}

// lapse ends the forgotten grants whose deadlines have come by event i.
func (s *tenureScan) lapse(i int, f *Facts) {
	s.forgotten = slices.DeleteFunc(s.forgotten, func(id fence.GrantID) bool {
		hold := &s.Holds[s.latest[id]]
		if hold.To == len(s.events) && !f.Live(id, s.events[i].At) {
			hold.end(i, min(f.Grants[id].Until, s.events[i].At))
		}
		return hold.To <= i
	})
}

// grant brings the hold of an event's grant into line with the facts.
func (s *tenureScan) grant(i int, e *history.Event, f *Facts) {
	if e.Kind == history.Granted {
		s.open[e.Grant] = true
	}
	if !s.open[e.Grant] {
		return
	}
	g := &f.Grants[e.Grant]
	last, seen := s.latest[e.Grant]
	held := seen && s.Holds[last].To > i
	live := f.Live(e.Grant, e.At)
	switch {
	case live && !held:
		s.latest[e.Grant] = len(s.Holds)
		s.Holds = append(s.Holds, s.begin(i, g.Actor, g.Resource))
	case held && !live:
		s.Holds[last].end(i, e.At)
	}
	if live && g.Status == history.Forgotten && !slices.Contains(s.forgotten, e.Grant) {
		s.forgotten = append(s.forgotten, e.Grant)
	}
	if f.Ended(e.Grant) {
		delete(s.open, e.Grant)
	}
}

func (s *tenureScan) belief(i int, e *history.Event) {
	beliefs := s.believes[e.Actor]
	end := func(resource fence.Resource) {
		if b, ok := beliefs[resource]; ok {
			s.Beliefs[b].end(i, e.At)
			delete(beliefs, resource)
		}
	}
	switch entered := e.Kind == history.Entered; {
	case entered && e.State == history.Claimed && e.Grant != 0:
		end(e.Resource)
		if beliefs == nil {
			s.believes[e.Actor] = map[fence.Resource]int{}
		}
		s.believes[e.Actor][e.Resource] = len(s.Beliefs)
		s.Beliefs = append(s.Beliefs, s.begin(i, e.Actor, e.Resource))
	case entered && e.State == history.StaleOwner, e.Kind == history.Finished:
		end(e.Resource)
	case e.Kind == history.LetGo:
		// Letting go of an older grant leaves the belief in a newer one.
		if b, ok := beliefs[e.Resource]; ok && s.Beliefs[b].Grant == e.Grant {
			end(e.Resource)
		}
	case e.Kind == history.Died:
		for resource := range beliefs {
			end(resource)
		}
	}
}

func (s *tenureScan) findZombies() {
	for _, zombie := range s.Beliefs {
		last, granted := s.latest[zombie.Grant]
		if !granted {
			continue
		}
		zombie.From = max(zombie.From, s.Holds[last].To)
		zombie.Since = max(zombie.Since, s.Holds[last].Until)
		// A deadline can pass just before the event that ends the belief.
		if zombie.From < zombie.To || zombie.From == zombie.To && zombie.Since < zombie.Until {
			s.Zombies = append(s.Zombies, zombie)
		}
	}
}
