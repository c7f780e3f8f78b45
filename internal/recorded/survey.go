package recorded

import (
	"cmp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// survey is what one pass over a real system's lines learns of the history as a whole. Each batch is judged with it.
type survey struct {
	system system
	// assumed is the uncertainty of a line that states none, and largest that of the most uncertain line.
	assumed, largest time.Duration
	uncertaintyGiven bool

	// first is the first line read. The times below are as the lines give them.
	first *histfile.Line
	// start and end are the least and the greatest "at", and horizon the latest that any event can have happened.
	start, end, horizon time.Duration
	// lastActivity is the line with the greatest "at" that is not a "settled".
	lastActivity histfile.Line

	clocks           map[clockID]*clock
	resource, target earliestName
	targets          map[string]bool
	stampers         stampers

	// anonymous has the first line of each sort that gives no intent.
	anonymous        []*event
	effects          int
	tokens, versions bool
	// These say whether some line leaves its resource to be found through its grant, or through its actor.
	resourceByGrant, resourceByActor bool
}

// earliestName is the first of a history's resources or targets, in time.
type earliestName struct {
	only
	at time.Duration
}

func (n *earliestName) note(name string, at time.Duration) {
	earlier := name != "" && (n.name == "" || at < n.at)
	n.only = n.with(name)
	if earlier {
		n.name = name
		n.at = at
	}
}

func surveyOf(log *histfile.Log, uncertainty time.Duration) (*survey, error) {
	system, err := describe(log.Files)
	if err != nil {
		return nil, err
	}
	s := &survey{
		system:           system,
		assumed:          uncertainty,
		uncertaintyGiven: uncertainty != 0,
		clocks:           map[clockID]*clock{},
		targets:          map[string]bool{},
	}
	return s, log.Each(s.add)
}

func (s *survey) add(l *histfile.Line) error {
	err := s.complete(l)
	if err != nil {
		return err
	}
	s.system.records[l.Kind] = true
	s.effects += either(l.Kind == history.Effect, 1, 0)
	s.tokens = s.tokens || l.Token != 0
	s.versions = s.versions || l.Flags&history.HasExpected != 0
	s.stampers.add(l)
	s.addAnonymous(l)
	return cmp.Or(s.addTimes(l), s.addNames(l))
}

// complete refuses a line that lacks what its kind is about, and fills in its defaults.
func (s *survey) complete(l *histfile.Line) error {
	switch {
	case l.Kind == history.Finished && !l.HasOutcome:
		return l.Errorf(`a "finished" line needs an "outcome", such as committed, conflict or unknown`)
	case l.Kind == history.Entered && l.State == 0:
		return l.Errorf(`an "entered" line needs a "state", such as PROPOSED or COMMITTING`)
	case l.Actor == "" && (opensOrCloses(l.Kind) || l.Kind == history.Died || l.Kind == history.Restarted):
		return l.Errorf(`a %q line needs an "actor"`, l.Kind)
	case l.HasTTL && l.HasUntil:
		return l.Errorf(`the line has both "ttl" and "until"; keep one`)
	case l.HasTTL:
		l.Until = l.At + min(l.TTL, fence.Forever-l.At)
		l.UntilDated = l.Dated
		l.HasUntil = true
	}
	if l.Kind <= history.Renewed && l.HasUntil && l.Until <= l.At-l.Lag {
		return l.Errorf(`the lease's deadline is not after "at"; "until" is a moment, and "ttl" a length of time`)
	}
	if l.Site == 0 && (l.Kind == history.Refused || l.Kind == history.Told) {
		l.Site = history.CommitRequest
	}
	if !l.HasUncertainty {
		l.Uncertainty = s.assumed
	}
	return nil
}

func opensOrCloses(k history.Kind) bool {
	return k == history.Began || k == history.Ended || k == history.WorkBegan || k == history.WorkEnded
}

// absolute reports whether a line gives a date, or a count of seconds so large that it is a Unix time from 2001 on.
func absolute(l *histfile.Line) bool { return l.Dated || l.At >= 1e9*time.Second }

func (s *survey) addTimes(l *histfile.Line) error {
	const longest = 250 * 365 * 24 * time.Hour
	if s.first == nil {
		s.first = new(*l)
		s.start = l.At
	}
	switch {
	case absolute(l) != absolute(s.first):
		return l.Errorf("one of this line and %s gives a date or a Unix time, and the other a time since some start; "+
			"use one kind throughout", s.first.Place)
	case l.At > longest:
		return l.Errorf(`"at" is more than 250 years from its start; ` +
			`if it counts a smaller unit, give --unit, or a header with "time_unit"`)
	case l.UntilDated && !absolute(l):
		return l.Errorf(`"until" is a date and "at" is not; use one kind throughout`)
	}
	s.start = min(s.start, l.At)
	s.end = max(s.end, l.At)
	s.horizon = max(s.horizon, l.At+l.Uncertainty)
	s.largest = max(s.largest, l.Uncertainty)
	s.uncertaintyGiven = s.uncertaintyGiven || l.HasUncertainty
	if l.Kind != history.Settled && l.At >= s.lastActivity.At {
		s.lastActivity = *l
	}
	// Workers' own clocks are left to each batch, since there may be one for every task.
	id, known := clockOf(l)
	if known && id.actor == "" {
		tick(s.clocks, id, l.At)
	}
	return nil
}

// origin is the moment that the events' times count from: the first event's, if the lines give dates or Unix times.
func (s *survey) origin() time.Duration {
	if s.first == nil || !absolute(s.first) {
		return 0
	}
	return s.start
}

func (s *survey) addNames(l *histfile.Line) error {
	resource := s.system.resourceOf(l)
	s.resource.note(resource, l.At)
	s.target.note(l.Target, l.At)
	s.resourceByGrant = s.resourceByGrant || resource == "" && l.Grant != ""
	s.resourceByActor = s.resourceByActor || resource == "" && opensOrCloses(l.Kind)
	if l.Target != "" {
		s.targets[l.Target] = true
	}
	if len(s.targets) > histfile.MaxTargets {
		return l.Errorf(`a history can have at most %d targets; name the rest as part of "resource"`, histfile.MaxTargets)
	}
	return nil
}

func (s *survey) addAnonymous(l *histfile.Line) {
	sameSort := func(e *event) bool {
		return e.Kind == l.Kind && e.State == l.State && e.Flags&history.Verifying == l.Flags&history.Verifying
	}
	if l.Intent == "" && !slices.ContainsFunc(s.anonymous, sameSort) {
		s.anonymous = append(s.anonymous, &event{Line: new(*l)})
	}
}
