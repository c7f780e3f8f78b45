package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/promises"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// work is a process's guarded work on a resource.
type work struct {
	by    *Process
	on    servers.Named
	began time.Duration
}

// GuardedKey is how [Seen.Keys] names one of the two lines of a program's guarded work.
func GuardedKey(program, line string) string { return "guarded." + line + " of " + program }

// Printed takes in a line that a process has printed.
func (j *Judge) Printed(p *Process, line string) {
	e := history.Event{Kind: history.Noted, Actor: p.Actor}
	shown := text.Shorten(line, 160)
	if on, ok := find(p.program.Guarded.Ends, line); ok {
		j.Seen.Keys[GuardedKey(p.program.Name, "ends")] = true
		// A line that names nothing that is open may have more after the name, and ends all of the process's work.
		named := slices.ContainsFunc(j.working, func(w work) bool { return w.by == p && w.on == on })
		j.endWork(p, func(w work) bool { return w.on == on || !named })
		j.promise((*promises.Checker).Worked)
	}
	on, begins := find(p.program.Guarded.Begins, line)
	if begins {
		e.Kind = history.WorkBegan
		e.Resource = j.resource(on)
	}
	j.Tell(e, "%s%s%s", p.Name, narrate.Prints, shown)
	if begins {
		j.beginWork(p, on)
	}
	j.said(p, line)
	if _, forbidden := find(p.program.Never, line); forbidden {
		j.violate(spec.NeverPrinted, fmt.Sprintf("%s printed %q.", p.Name, shown))
	}
}

// find looks for patterns anywhere in a line, since a logger puts its own words around a message. What the last *
// matched names a resource, unless that * begins the pattern.
func find(patterns []string, line string) (on servers.Named, ok bool) {
	for _, pattern := range patterns {
		pattern = strings.TrimPrefix(pattern, "*")
		stars := strings.Count(pattern, "*")
		if !strings.HasSuffix(pattern, "*") {
			pattern += "*"
		}
		matched, ok := servers.Match("*"+pattern, line)
		if ok && stars > 0 {
			on.Resource = matched[stars]
		}
		if ok {
			on.Name = cmp.Or(on.Resource, "its work")
			return on, true
		}
	}
	return on, false
}

func (j *Judge) beginWork(p *Process, on servers.Named) {
	j.Seen.Keys[GuardedKey(p.program.Name, "begins")] = true
	j.Coverage.Guarded++
	for _, w := range j.working {
		if w.on == on && w.by != p {
			j.violate(invariants.ExclusiveWork,
				fmt.Sprintf("%s began guarded work on %s while %s was still inside its own.", p.Name, on.Name, w.by.Name))
		}
	}
	j.working = append(j.working, work{by: p, on: on, began: j.now()})
}

func (j *Judge) endWork(p *Process, ends func(work) bool) {
	j.working = slices.DeleteFunc(j.working, func(w work) bool {
		if w.by != p || !ends(w) {
			return false
		}
		timed := map[invariants.Name]int64{invariants.ExclusiveWork: 0}
		if j.now() > w.began {
			timed[invariants.ExclusiveWork] = 1
		}
		if slices.Contains(j.checked, invariants.ExclusiveWork) {
			j.Coverage.Add(stats.Coverage{Evaluated: timed})
		}
		e := history.Event{Kind: history.WorkEnded, Actor: p.Actor, Resource: j.resource(w.on)}
		j.Tell(e, "%s ends its guarded work on %s", p.Name, w.on.Name)
		return true
	})
}
