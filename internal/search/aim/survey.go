package aim

import (
	"slices"

	"github.com/fencesim/fencesim/scheduler"
)

// Survey gathers one place of each class from a run that another source drives.
type Survey struct {
	lister Source
	seen   map[class]bool
	places []Place
}

// NewSurvey returns a survey of a run that has not begun.
func NewSurvey() *Survey { return &Survey{lister: *NewSource(nil, 0), seen: map[class]bool{}} }

// SetScene says what the next questions are about.
func (s *Survey) SetScene(scene Scene) { s.lister.SetScene(scene) }

// Note takes in a question of the run.
func (s *Survey) Note(at scheduler.Label, q *scheduler.Question) {
	l := &s.lister
	l.places = l.places[:0]
	l.list(at, l.asked[at.Verb], q, q.UsualAnswer())
	l.asked[at.Verb]++
	for _, p := range l.places {
		if !s.seen[p.class()] {
			s.seen[p.class()] = true
			s.places = append(s.places, p)
		}
	}
}

// Places leaves out those of faults that have no bit in armed.
func (s *Survey) Places(armed uint32) []Place {
	return slices.DeleteFunc(slices.Clone(s.places), func(p Place) bool { return p.fault() != 0 && armed&(1<<p.fault()) == 0 })
}
