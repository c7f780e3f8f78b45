package judge

import (
	"maps"
	"slices"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/promises"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
)

// SaysKey is how [Seen.Keys] names one of the lines in which a program says what it believes.
func SaysKey(program, line string) string { return "says." + line + " of " + program }

// promise tells the checker of promises of something that happens now, if the scenario has made any.
func (j *Judge) promise(tell func(*promises.Checker)) {
	if j.promises == nil {
		return
	}
	j.promises.Advance(j.now())
	tell(j.promises)
	for _, f := range j.promises.Findings[j.findings:] {
		j.findings++
		if !slices.Contains(j.checked, f.Invariant) {
			continue
		}
		e := history.Event{Kind: history.Noted, At: f.At, Actor: f.Actor, Grant: f.Grant}
		e.Text = j.Text(f.Why[:len(f.Why)-1]) // a story adds its own full stop
		j.History.Events = append(j.History.Events, e)
		j.violate(f.Invariant, f.Why)
	}
}

// CatchUp adds to the history the promises that have run out by now, so that a later event can be added after them.
func (j *Judge) CatchUp() {
	j.promise(func(*promises.Checker) {})
}

// Settled says that the run has come to its end, and was not cut off.
func (j *Judge) Settled() {
	j.promise(func(c *promises.Checker) {
		c.Finish()
		j.Coverage.Add(stats.Coverage{Evaluated: c.Judged})
	})
}

// Requested says that a process has sent a request that is more than upkeep.
func (j *Judge) Requested(actor history.Actor) {
	j.promise(func(c *promises.Checker) { c.Sent(actor) })
}

// Failed says that a process has exited with a status that is not zero.
func (j *Judge) Failed(actor history.Actor) {
	j.promise(func(c *promises.Checker) { c.Failed(actor) })
}

// said takes in a printed line that tells what a process believes. A line counts as the first kind that it matches.
func (j *Judge) said(p *Process, line string) {
	says := &p.program.Says
	for _, kind := range []struct {
		name     string
		patterns []string
		tell     func(*promises.Checker, history.Actor, fence.Resource)
	}{
		{"lost", says.Lost, (*promises.Checker).Lost},
		{"done", says.Done, done},
		{"renewed", says.Renewed, (*promises.Checker).Renewed},
		{"holds", says.Holds, (*promises.Checker).Holds},
	} {
		on, ok := find(kind.patterns, line)
		if !ok {
			continue
		}
		// A line that never names a lock of its process is a mistake in the scenario, and not in the program.
		if l := j.lockNamed(p, on); l != nil {
			on = l.Named
			hasHadIt := slices.ContainsFunc(p.grants, func(g *grant) bool { return g.lock == l })
			if hasHadIt {
				j.Seen.Keys[SaysKey(p.program.Name, kind.name)] = true
			}
		}
		j.promise(func(c *promises.Checker) { kind.tell(c, p.Actor, j.resource(on)) })
		return
	}
}

func done(c *promises.Checker, actor history.Actor, resource fence.Resource) {
	c.Done(actor, resource)
	c.Worked()
}

// lockNamed finds the lock that a line is about: the one that it names, or else the only one. A line with no name is
// about the latest that its process was granted.
func (j *Judge) lockNamed(p *Process, on servers.Named) *lock {
	if on.Resource == "" && len(p.grants) > 0 {
		return p.grants[len(p.grants)-1].lock
	}
	for _, key := range slices.Sorted(maps.Keys(j.locks)) {
		if l := j.locks[key]; len(j.locks) == 1 || l.Name == on.Resource || on.Resource != "" && l.Resource == on.Resource {
			return l
		}
	}
	return nil
}
