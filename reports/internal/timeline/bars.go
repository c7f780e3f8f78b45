package timeline

import (
	"fmt"
	"sort"
	"time"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// BarKind is what a bar shows. It is also the bar's CSS class.
type BarKind string

// The kinds of bar.
const (
	// Believes runs from CLAIMED until the worker lets go, dies or records STALE_OWNER.
	Believes BarKind = "believes"
	// Holds runs from a grant until its release or reclaim.
	Holds BarKind = "holds"
	// Zombie is the part of a belief that outlasts its grant.
	Zombie  BarKind = "zombie"
	Waiting BarKind = "waiting"
	Work    BarKind = "work"
	// Hindered is a fault that lasts, or a script's hold.
	Hindered BarKind = "fault"
)

// Bar is something that lasts.
type Bar struct {
	Kind  BarKind
	Actor history.Actor
	// From is the event that starts it, and To the first event that is not part
	// of it, or the number of events. It lasts from Since to Until, which can
	// fall between events.
	From, To     int
	Since, Until time.Duration
	Label        string
}

// barKey names a bar that has not ended.
type barKey struct {
	kind  BarKind
	actor history.Actor
	grant fence.GrantID
}

type barScan struct {
	h    *history.History
	bars []Bar
	open map[barKey]int
	// belief is the grant that each worker believes in, and lasting the fault that holds it still.
	belief  map[history.Actor]fence.GrantID
	lasting map[history.Actor]history.Fault
	// holding indexes each grant's bar, and deadline is what its holder was promised.
	holding  map[fence.GrantID]int
	deadline map[fence.GrantID]time.Duration
}

func bars(h *history.History) []Bar {
	s := barScan{
		h: h, open: map[barKey]int{}, belief: map[history.Actor]fence.GrantID{}, lasting: map[history.Actor]history.Fault{},
		holding: map[fence.GrantID]int{}, deadline: map[fence.GrantID]time.Duration{},
	}
	coordinator := coordinatorOf(h)
	for i := range h.Events {
		e := &h.Events[i]
		s.resume(i, e)
		s.grants(i, e)
		s.worker(i, e)
		if label := hindrance(e); label != "" {
			s.hinder(i, e, scene(h, e, coordinator), label)
		}
	}
	return s.withZombies()
}

func (s *barScan) begin(k barKey, i int, label string) int {
	s.end(k, i)
	s.open[k] = len(s.bars)
	n := len(s.h.Events)
	s.bars = append(s.bars, Bar{k.kind, k.actor, i, n, s.h.Events[i].At, s.h.Events[n-1].At, label})
	return len(s.bars) - 1
}

func (s *barScan) end(k barKey, i int) {
	if b, ok := s.open[k]; ok && i < s.bars[b].To {
		s.bars[b].To = i
		s.bars[b].Until = s.h.Events[i].At
	}
	delete(s.open, k)
}

// endAt ends a bar at a time, at which there may be no event.
func (s *barScan) endAt(b int, until time.Duration) {
	events, bar := s.h.Events, &s.bars[b]
	if to := sort.Search(len(events), func(i int) bool { return events[i].At >= until }); to < bar.To {
		bar.To = max(to, bar.From+1)
		bar.Until = max(until, events[bar.From].At)
	}
}

func (s *barScan) grants(i int, e *history.Event) {
	k := barKey{Holds, e.Actor, e.Grant}
	switch e.Kind {
	case history.Granted:
		label := "holds"
		if len(s.h.Setup.Resources) > 1 {
			label += " " + short(narrate.Resource(s.h, e.Resource))
		}
		if e.Token != 0 {
			label += " " + tokenLabel(s.h, e)
		}
		s.holding[e.Grant] = s.begin(k, i, label)
		s.deadline[e.Grant] = e.Until
	case history.Renewed:
		s.deadline[e.Grant] = e.Until
	case history.Released, history.Reclaimed:
		s.end(k, i)
	case history.Forgotten:
		// A forgotten grant stays live until its promised deadline.
		if b, ok := s.open[k]; ok {
			s.endAt(b, max(e.At, s.deadline[e.Grant]))
		}
	}
}

func (s *barScan) worker(i int, e *history.Event) {
	waiting := barKey{kind: Waiting, actor: e.Actor}
	work := barKey{kind: Work, actor: e.Actor}
	belief := barKey{Believes, e.Actor, s.belief[e.Actor]}
	switch e.Kind {
	case history.Entered:
		s.end(waiting, i)
		switch {
		case e.State == history.Proposed:
			s.begin(waiting, i, "waiting")
		case e.State == history.Claimed && e.Grant != 0:
			s.end(belief, i)
			s.belief[e.Actor] = e.Grant
			s.begin(barKey{Believes, e.Actor, e.Grant}, i, "believes it holds")
		case e.State == history.StaleOwner:
			s.end(belief, i)
		}
	case history.LetGo:
		s.end(barKey{Believes, e.Actor, e.Grant}, i)
	case history.WorkBegan:
		s.begin(work, i, "work")
	case history.WorkEnded:
		if b, ok := s.open[work]; ok {
			s.bars[b].Label += " " + text.About(e.At-s.h.Events[s.bars[b].From].At)
		}
		s.end(work, i)
	case history.Finished:
		s.end(waiting, i)
	case history.Died:
		s.end(waiting, i)
		s.end(work, i)
		s.end(belief, i)
		s.begin(barKey{kind: Hindered, actor: e.Actor}, i, "dead")
		s.lasting[e.Actor] = history.Crash
	}
}

func hindrance(e *history.Event) string {
	switch {
	case e.Kind == history.Held && e.Site == history.AtStart:
		return "" // its task simply begins later
	case e.Kind == history.Held:
		return "held"
	case e.Kind != history.Struck:
		return ""
	}
	switch e.Fault {
	case history.LeaseExpiry:
		return "paused"
	case history.Stall:
		return "stalled"
	case history.Partition:
		return "cut off"
	}
	return ""
}

func (s *barScan) hinder(i int, e *history.Event, at history.Actor, label string) {
	k := barKey{kind: Hindered, actor: at}
	b := s.begin(k, i, label)
	if e.Until > e.At && e.Until < fence.Forever/2 {
		s.bars[b].Label += " " + text.About(e.Until-e.At)
		s.endAt(b, e.Until)
		delete(s.open, k)
		return
	}
	s.lasting[at] = e.Fault
}

// resume ends a fault of unknown length at the first sign that it is over.
func (s *barScan) resume(i int, e *history.Event) {
	fault, ok := s.lasting[e.Actor]
	if !ok {
		return
	}
	over := e.Kind == history.Sent && e.Flags&(history.Reply|history.Copy) == 0 && e.Site != history.RenewRequest ||
		e.Kind == history.Entered || e.Kind == history.Finished || e.Kind == history.WorkEnded || e.Kind == history.Died ||
		e.Kind == history.WorkBegan && fault != history.Stall
	switch fault {
	case history.Crash:
		over = e.Kind == history.Restarted
	case history.Partition:
		over = e.Kind == history.Sent && e.Flags&history.Reply != 0 && e.Flags&history.Lost == 0 &&
			e.Site != history.RenewRequest
	}
	if !over {
		return
	}
	k := barKey{kind: Hindered, actor: e.Actor}
	if b, ok := s.open[k]; ok && fault != history.Partition {
		s.bars[b].Label += " " + text.About(e.At-s.h.Events[s.bars[b].From].At)
	}
	s.end(k, i)
	delete(s.lasting, e.Actor)
}

func (s *barScan) withZombies() []Bar {
	all := s.bars
	for _, belief := range s.bars {
		if belief.Kind != Believes {
			continue
		}
		b, ok := s.holding[s.h.Events[belief.From].Grant]
		if !ok || s.bars[b].To == len(s.h.Events) {
			continue
		}
		from := max(s.bars[b].To, belief.From)
		if since := max(s.bars[b].Until, belief.Since); belief.Until > since {
			all = append(
				all,
				Bar{
					Zombie,
					belief.Actor,
					from,
					belief.To,
					since,
					belief.Until,
					"zombie for " + text.About(belief.Until-since),
				},
			)
		}
	}
	return all
}

func tokenLabel(h *history.History, e *history.Event) string {
	if narrate.TokenWord(h, e.Target) == "token" {
		return fmt.Sprintf("token %d", e.Token)
	}
	return fmt.Sprintf("gen %d", e.Token)
}

// short makes a user's name fit a label.
func short(name string) string { return text.Shorten(text.Terminal(name), 16) }
