package program

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fencesim/fencesim/internal/program/judge"
	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/search/aim"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// maxQuietRuns is how many runs with no fault may be needed to see everything that a scenario names.
const maxQuietRuns = 8

// quietRuns is what runs with no fault have shown.
type quietRuns struct {
	judge.Seen
	// latest numbers the last of them, and openings counts how often each fault could have struck in it.
	latest   uint64
	openings [scheduler.MaxLevers]int
	// survey has its places.
	survey *aim.Survey
	// routes has each process's calls.
	routes [][]route
	// failure describes a process that failed, and cutOff a run that could not end.
	failure, cutOff string
	// broken is set if the last of them broke an invariant.
	broken bool
}

// counter is a source under which no fault strikes. The first run has only usual answers, and the others have a seed's.
type counter struct {
	seeded   *scheduler.Seeded
	openings [scheduler.MaxLevers]int
	survey   *aim.Survey
}

func (c *counter) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	c.survey.Note(at, q)
	if q.Form == scheduler.Strike {
		c.openings[q.Lever]++
	}
	if c.seeded == nil || q.Form == scheduler.Strike || story.Verb(at.Verb) == story.Slow {
		return q.UsualAnswer()
	}
	return c.seeded.Choose(at, q)
}

// calibrate learns the length of the programs' lease, what their requests are for, and whether the scenario fits them.
func (s *Subject) calibrate() error {
	q := &s.quiet
	q.Keys = map[string]bool{}
	q.Roles = map[judge.Kind]judge.Role{}
	for number := range uint64(maxQuietRuns) {
		if err := s.runQuietly(number); err != nil {
			return err
		}
		if q.failure != "" || q.cutOff != "" || len(q.unseen(s.plan)) == 0 && (q.Writes || !hasRecords(&s.scenario)) {
			break
		}
	}
	s.roles = maps.Clone(q.Roles)
	s.pausesOnlyHolders = q.Grants
	s.sizeFaults(min(cmp.Or(q.LongestLease, usualLease), s.scenario.Duration))
	s.allowSlowLinks(q.openings[history.Delay] / 2) // a delay can strike at a request and at its reply
	isLeftOut := slices.Contains(s.scenario.Invariants.Except, invariants.SingleWriter)
	if q.Grants && !isLeftOut && !slices.Contains(s.checked, invariants.SingleWriter) { // an advisory lock needs no key
		s.checked = slices.Insert(s.checked, 0, invariants.SingleWriter)
	}
	if q.unsaid(s.plan) != nil { // what the processes believe is then unknown, and a doubt says so
		promised := s.scenario.Promises.Invariants()
		s.checked = slices.DeleteFunc(s.checked, func(name invariants.Name) bool { return slices.Contains(promised, name) })
	}
	if q.cutOff != "" {
		return nil
	}
	return s.runQuietly(q.latest) // now that its requests have their names, and its holders are known
}

func quietChoices(source *counter, number uint64) search.Choices {
	return search.Choices{Source: source, Armed: math.MaxUint32, Random: number, SetScene: source.survey.SetScene}
}

func newCounter() *counter { return &counter{survey: aim.NewSurvey()} }

func (s *Subject) runQuietly(number uint64) error {
	source := newCounter()
	if number > 0 {
		source.seeded = scheduler.NewSeeded(len(s.processes), 1, nil)
		source.seeded.Reset(number, scheduler.Random)
	}
	r, err := s.play(s.ctx, quietChoices(source, number), func(*run) {})
	if err != nil {
		return err
	}
	result := r.result()
	if result.Err != nil {
		return fmt.Errorf("in a run with no fault, %w", result.Err)
	}
	s.quiet.add(r)
	s.quiet.latest = number
	s.quiet.openings = source.openings
	s.quiet.survey = source.survey
	s.quiet.cutOff = result.CutOff
	s.quiet.broken = len(result.Broken) > 0
	return nil
}

func (q *quietRuns) add(r *run) {
	seen := &r.judge.Seen
	maps.Copy(q.Keys, seen.Keys)
	for kind, role := range seen.Roles {
		q.Roles[kind] = max(q.Roles[kind], role)
	}
	q.Unnamed = cmp.Or(q.Unnamed, seen.Unnamed)
	q.LongestLease = max(q.LongestLease, seen.LongestLease)
	q.Grants = q.Grants || seen.Grants
	q.Writes = q.Writes || seen.Writes
	q.GuardedWrites = q.GuardedWrites || seen.GuardedWrites
	q.routes = nil
	for _, n := range r.nodes {
		q.routes = append(q.routes, n.routes)
		q.failure = cmp.Or(q.failure, n.firstFailure)
	}
}

func hasRecords(s *spec.Scenario) bool {
	return slices.ContainsFunc(s.Servers, func(server spec.Server) bool { return len(server.Records) > 0 })
}

// unseen lists the keys of the scenario under which nothing has fallen. Locks are not among them, since the programs
// may well take none.
func (q *quietRuns) unseen(p *plan) (keys []string) {
	for _, server := range p.scenario.Servers {
		var records []string
		for _, pattern := range server.Records {
			records = append(records, judge.Key(server.Name, "records", pattern))
		}
		if !slices.ContainsFunc(records, func(key string) bool { return q.Keys[key] }) {
			keys = append(keys, records...)
		}
		for _, route := range server.Routes {
			if route.OncePer != "" {
				keys = append(keys, judge.Key(server.Name, "routes", route.Match))
			}
		}
	}
	for _, program := range p.scenario.Programs {
		if len(program.Guarded.Begins) > 0 {
			keys = append(keys, judge.GuardedKey(program.Name, "begins"), judge.GuardedKey(program.Name, "ends"))
		}
	}
	return append(slices.DeleteFunc(keys, func(key string) bool { return q.Keys[key] }), q.unsaid(p)...)
}

// unsaid lists the lines under says that no process has printed of a lock that it was granted. Without a fault, none
// need lose one.
func (q *quietRuns) unsaid(p *plan) (keys []string) {
	for _, program := range p.scenario.Programs {
		expect := func(line string, patterns []string) {
			if key := judge.SaysKey(program.Name, line); len(patterns) > 0 && !q.Keys[key] {
				keys = append(keys, key)
			}
		}
		expect("holds", program.Says.Holds)
		expect("renewed", program.Says.Renewed)
		expect("done", program.Says.Done)
	}
	return keys
}

func hasLocks(s *spec.Scenario) bool {
	return slices.ContainsFunc(s.Servers, func(server spec.Server) bool { return len(server.Locks) > 0 || server.Leases != "" })
}

// doubts says why no search of the scenario could show that it holds.
func (q *quietRuns) doubts(p *plan) (doubts []results.Doubt) {
	doubt := func(cause results.Cause, about, text string) {
		doubts = append(doubts, results.Doubt{Cause: cause, About: about, Text: text})
	}
	switch {
	case q.cutOff != "":
		doubt(results.CutOff, "", "a run with no fault "+q.cutOff)
		return doubts
	case q.failure != "":
		doubt(results.NothingJudged, "programs", "in a run with no fault, "+q.failure)
		return doubts
	case len(p.checked) == 0 && q.unsaid(p) == nil:
		doubt(results.NothingJudged, "programs",
			"the scenario names nothing to judge; give a server locks, records or once_per, or add guarded, never or finally")
	}
	for _, key := range q.unseen(p) {
		doubt(results.NothingJudged, key, fmt.Sprintf("in runs with no fault, nothing fell under %s; correct it, or remove it", key))
	}
	if !q.Grants && q.Unnamed != "" && hasLocks(&p.scenario) {
		doubt(results.NothingJudged, "locks", fmt.Sprintf(
			"nothing fell under locks or leases, and %s looks like a lock; correct the pattern, holder_field or the query",
			q.Unnamed))
	}
	if q.Grants && q.Writes && !q.GuardedWrites {
		doubt(results.NothingJudged, "records", "the programs take locks, and no write was under one; a lock guards the "+
			"records that have its name, which is what * matches, and a pattern with no * guards them all")
	}
	return doubts
}

// notes says what a verdict on the programs does not cover.
func (q *quietRuns) notes(p *plan) (notes []string) {
	if hasRecords(&p.scenario) {
		notes = append(notes, "Programs are judged on the wire. A write counts as based on its process's last read, so a race "+
			"between one process's threads or tasks, or a stale value that is written after a fresh read, is not seen. Nor is a "+
			"wrong comparison inside a script that reads the record, or a late write to a record that has no lock of its name, "+
			"such as a new row. Check those with finally, or with printed lines.")
	}
	switch {
	case !q.Grants && q.Unnamed != "" && !hasLocks(&p.scenario):
		notes = append(notes, fmt.Sprintf("The key %s looks like a lock. It is not judged as one until locks names it.", q.Unnamed))
	case !q.Grants && slices.Contains(p.checked, invariants.NoStaleApply):
		notes = append(notes, "The programs took no lock, so no write could be stale.")
	}
	if process.Isolated() != nil {
		notes = append(notes, "This system allows no network namespace, so C code in a program could reach the real network.")
	}
	return notes
}
