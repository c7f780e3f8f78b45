package timeline

import (
	"slices"

	"github.com/fencesim/fencesim/internal/monitor"
)

// sweep goes through a history, and keeps the tenures that are under way, in groups.
type sweep[Group comparable] struct {
	groupOf func(*monitor.Tenure) Group
	// byFrom and byTo have those that are yet to begin, and yet to end.
	byFrom, byTo []*monitor.Tenure
	open         map[Group][]*monitor.Tenure
}

func newSweep[Group comparable](tenures []monitor.Tenure, groupOf func(*monitor.Tenure) Group) *sweep[Group] {
	s := &sweep[Group]{groupOf: groupOf, open: map[Group][]*monitor.Tenure{}}
	for i := range tenures {
		s.byFrom = append(s.byFrom, &tenures[i])
	}
	s.byTo = slices.Clone(s.byFrom)
	slices.SortStableFunc(s.byFrom, func(a, b *monitor.Tenure) int { return a.From - b.From })
	slices.SortStableFunc(s.byTo, func(a, b *monitor.Tenure) int { return a.To - b.To })
	return s
}

// after lists a group's tenures just after an event, the oldest first. Events must be asked for in order.
func (s *sweep[Group]) after(event int, group Group) []*monitor.Tenure {
	for ; len(s.byFrom) > 0 && s.byFrom[0].From <= event; s.byFrom = s.byFrom[1:] {
		g := s.groupOf(s.byFrom[0])
		s.open[g] = append(s.open[g], s.byFrom[0])
	}
	for ; len(s.byTo) > 0 && s.byTo[0].To <= event; s.byTo = s.byTo[1:] {
		g := s.groupOf(s.byTo[0])
		s.open[g] = slices.DeleteFunc(s.open[g], func(t *monitor.Tenure) bool { return t == s.byTo[0] })
	}
	return s.open[group]
}
