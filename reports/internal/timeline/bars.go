package timeline

import (
	"fmt"
	"sort"
	"time"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// BarKind is what a bar shows. It is also the bar's CSS class.
type BarKind string

// The kinds of bar.
const (
	// Believes, Holds and Zombie are the three kinds of [monitor.Tenures].
	Believes BarKind = "believes"
	Holds    BarKind = "holds"
	Zombie   BarKind = "zombie"
	Waiting  BarKind = "waiting"
	Work     BarKind = "work"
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

// tenureBars draws who held a grant, who believed so, and who was wrong.
func (t *Timeline) tenureBars() (bars []Bar) {
	h := t.History
	add := func(kind BarKind, of monitor.Tenure, label string) {
		bars = append(bars, Bar{kind, of.Actor, of.From, of.To, of.Since, of.Until, label})
	}
	for _, hold := range t.tenures.Holds {
		label := "holds"
		if len(h.Setup.Resources) > 1 {
			label += " " + abridge(narrate.Resource(h, hold.Resource), textWidth)
		}
		if e := &h.Events[hold.From]; e.Token != 0 {
			label += " " + tokenLabel(h, e)
		}
		add(Holds, hold, label)
	}
	for _, belief := range t.tenures.Beliefs {
		add(Believes, belief, "believes it holds")
	}
	for _, zombie := range t.tenures.Zombies {
		if zombie.Until > zombie.Since {
			add(Zombie, zombie, "zombie for "+text.About(zombie.Until-zombie.Since))
		}
	}
	return bars
}

// barKey names a bar that has not ended.
type barKey struct {
	kind  BarKind
	actor history.Actor
}

type barScan struct {
	h    *history.History
	bars []Bar
	open map[barKey]int
	// lasting is the fault that holds each worker still.
	lasting map[history.Actor]history.Fault
}

// activityBars draws when each worker waited, worked or was hindered.
func activityBars(h *history.History) []Bar {
	s := barScan{h: h, open: map[barKey]int{}, lasting: map[history.Actor]history.Fault{}}
	coordinator := coordinatorOf(h)
	for i := range h.Events {
		e := &h.Events[i]
		s.resume(i, e)
		s.worker(i, e)
		if label := hindrance(e); label != "" {
			s.hinder(i, e, scene(h, e, coordinator), label)
		}
	}
	return s.bars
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

func (s *barScan) worker(i int, e *history.Event) {
	waiting := barKey{kind: Waiting, actor: e.Actor}
	work := barKey{kind: Work, actor: e.Actor}
	switch e.Kind {
	case history.Entered:
		s.end(waiting, i)
		if e.State == history.Proposed {
			s.begin(waiting, i, "waiting")
		}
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

func tokenLabel(h *history.History, e *history.Event) string {
	if narrate.TokenWord(h, e.Target) == "token" {
		return fmt.Sprintf("token %d", e.Token)
	}
	return fmt.Sprintf("gen %d", e.Token)
}
