package recorded

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

func isEnd(e *event) bool { return e.Kind == history.Released || e.Kind == history.Reclaimed }

// mayHaveEnded says why g is not surely live at e, or is empty if it is.
func (w *world) mayHaveEnded(g *grant, e *event) string {
	for _, end := range g.ends {
		if !sure(e, end) {
			return unordered(e, end)
		}
	}
	closed := slices.ContainsFunc(g.ends, func(end *event) bool { return !end.derived })
	switch {
	case g.reentry != nil:
		return fmt.Sprintf("Its holder may have taken the grant at %s again at %s; of a re-entrant lock, record only the "+
			"outermost grant and release.", g.start.Place, g.reentry.Place)
	case g.mayBeOlderThanItsLine():
		return g.refusalDoubt()
	case !closed && !w.system.records[history.Released]:
		return w.unrecorded(history.Released)
	case g.promise == nil && (!w.system.records[history.Reclaimed] || g.forgotten != nil):
		return noDeadline(g)
	case g.forgotten != nil && g.letGo != nil && !sure(e, g.letGo):
		return unordered(e, g.letGo)
	case len(g.ends) == 0 && g.promise != nil && e.hi >= g.promise.earliestDeadline():
		return fmt.Sprintf("The deadline given at %s may have passed, and no line ends that grant.", g.promise.Place)
	}
	return ""
}

func noDeadline(g *grant) string {
	return fmt.Sprintf(
		`Nothing shows when the grant at %s would lapse; give it and its renewals a "ttl" or an "until" ("never" for a lock), or record "reclaimed" lines.`,
		g.start.Place,
	)
}

// endedBy reports whether the grant had surely ended at e.
func (g *grant) endedBy(e *event) bool {
	return slices.ContainsFunc(g.ends, func(end *event) bool { return sure(end, e) }) ||
		g.forgotten != nil && g.letGo != nil && sure(g.forgotten, e) && sure(g.letGo, e)
}

// firstEndOnly hides the coordinator's lines about a grant that has already
// ended, such as a late release, which a real log records and which change nothing.
func firstEndOnly(e *event, _ *history.Event, _ *monitor.Facts) bool {
	if e.Kind == history.Granted || e.Kind > history.Forgotten {
		return true
	}
	return e.grant != nil && !slices.ContainsFunc(e.grant.ends, func(end *event) bool { return end.pos < e.pos })
}

// uncertainEnds gives, for an event's resource, a sentence about a line of the
// coordinator's that could belong to either of two grants.
func (w *world) uncertainEnds() func(*event) string {
	uncertain := lanes(w, byResource, func(e *event) bool { return e.Kind <= history.Forgotten && e.grantUncertain })
	return func(e *event) string {
		if found := uncertain(e).events; len(found) > 0 {
			return whichGrant(found[0])
		}
		return ""
	}
}

func whichGrant(e *event) string {
	if e.grant == nil {
		return fmt.Sprintf(
			`No "granted" line matches %s; give both the same "grant" or "token", and begin the history before the grant was made.`,
			describeEvent(e),
		)
	}
	return fmt.Sprintf(`More than one grant fits %s; give each line its "grant" or "token".`, describeEvent(e))
}

func singleWriter(w *world) ([]part, string) {
	granted := lanes(w, byResource, kinds(history.Granted))
	endings := lanes(w, byResource, func(e *event) bool {
		return e.grant != nil &&
			(e.Kind == history.Granted || isEnd(e) || e.Kind == history.Forgotten || e.Kind == history.LetGo && e.grant.forgotten != nil)
	})
	orphans := lanes(w, byResource, func(e *event) bool { return e.Kind <= history.Forgotten && e.grant == nil })
	revivals := lanes(w, byResource, renewsEndedGrant)
	return []part{{
		noun: "grant", subject: kinds(history.Granted), view: firstEndOnly, lack: w.uncertainEnds(),
		doubtViolation: func(e *event) (why string) {
			for other := range granted(e).earlier(e) {
				if other.grant.endedBy(e) {
					continue
				}
				doubt := w.mayHaveEnded(other.grant, e)
				if doubt == "" && !sure(other, e) {
					doubt = w.mayHaveEnded(e.grant, other)
				}
				if doubt == "" && e.grant.mayPredate(other.grant) {
					doubt = e.grant.refusalDoubt()
				}
				// A line that matches no grant may have been meant for this one.
				if orphan := orphans(e).previous(e); doubt == "" && orphan != nil && orphan.pos > other.pos {
					doubt = whichGrant(orphan)
				}
				if doubt == "" {
					return ""
				}
				why = cmp.Or(why, doubt)
			}
			return cmp.Or(why, tooFarBack)
		},
		doubtPass: func(e *event) string {
			// A grant from before the history began was live until its last line.
			if found := orphans(e).events; len(found) > 0 && !sure(found[len(found)-1], e) {
				return whichGrant(found[len(found)-1])
			}
			if found := revivals(e).events; len(found) > 0 && found[len(found)-1].grant != e.grant {
				return fmt.Sprintf("A grant had ended before %s, which may have made it live again beside another.",
					describeEvent(found[len(found)-1]))
			}
			return w.near(
				endings(e),
				e,
				func(other *event) bool { return other.grant.start.pos < e.pos && !other.grant.endedBy(e) },
			)
		},
	}}, `No grant is recorded.`
}

// renewsEndedGrant reports whether a line says that a grant was renewed, surely after another says that it had ended.
func renewsEndedGrant(e *event) bool {
	return e.Kind == history.Renewed && e.grant != nil && !e.grantUncertain &&
		slices.ContainsFunc(e.grant.ends, func(end *event) bool { return !end.derived && sure(end, e) })
}

const tooFarBack = "The events that lead up to it are not surely in that order."

func noStaleApply(w *world) ([]part, string) {
	s := staleness{
		world:   w,
		granted: lanes(w, byResource, kinds(history.Granted)),
		visits:  lanes(w, byRecord, isVisit),
		unknown: lanes(
			w,
			byRecord,
			func(e *event) bool { return isVisit(e) && (e.grant == nil || e.grantUncertain || e.grantAmbiguous) },
		),
	}
	uncertain := w.uncertainEnds()
	return []part{{
		noun: "write",
		subject: func(e *event) bool {
			return isCommit(e) && underGrant(e) && (e.Token != 0 || e.Grant != "" || len(s.granted(e).events) > 0)
		},
		view: func(e *event, out *history.Event, f *monitor.Facts) bool {
			return !e.derived && firstEndOnly(e, out, f)
		},
		lack: func(e *event) string {
			if e.grant == nil || e.grantUncertain {
				return whichGrant(e)
			}
			return uncertain(e)
		},
		suspect: s.mayBeZombie, doubtViolation: s.doubtViolation, doubtPass: s.doubtPass,
	}}, "No write under a grant is recorded."
}

func isVisit(e *event) bool { return (isCommit(e) || e.Kind == history.Read) && underGrant(e) }

type staleness struct {
	*world
	granted, visits, unknown func(*event) *lane
}

func (s staleness) doubtViolation(e *event) (why string) {
	g := e.grant
	// proves weighs a sign that a newer grant existed before the write.
	proves := func(sign *event) bool {
		switch newer := sign.grant; {
		case newer == nil || newer.id <= g.id:
		case sign.grantUncertain || sign.grantAmbiguous:
			why = cmp.Or(why, whichGrant(sign))
		case !sure(g.start, newer.start):
			why = cmp.Or(why, unordered(g.start, newer.start))
		case newer.mayPredate(g):
			why = cmp.Or(why, newer.refusalDoubt())
		case !sure(sign, e):
			why = cmp.Or(why, unordered(sign, e))
		default:
			return true
		}
		return false
	}
	signs := s.visits(e)
	if s.system.placement == "colocated" {
		signs = s.granted(e)
		for _, end := range g.ends {
			first := !slices.ContainsFunc(
				g.ends,
				func(other *event) bool { return other.Kind == history.Released && !sure(end, other) },
			)
			if end.Kind != history.Reclaimed || end.derived || !first || end.pos > e.pos {
				continue
			} else if sure(end, e) && !e.grantAmbiguous {
				return ""
			}
			why = unordered(end, e)
		}
	}
	for sign := range signs.earlier(e) {
		if proves(sign) {
			return ""
		}
	}
	return cmp.Or(why, tooFarBack)
}

func (s staleness) doubtPass(e *event) string {
	if e.grantAmbiguous {
		return whichGrant(e)
	}
	g := e.grant
	granted := s.granted(e)
	other := func(x *event) bool { return x.grant != g }
	rival := s.near(granted, g.start, other)
	superseded := cmp.Or(rival, s.near(granted, e, other))
	if latest := granted.previous(e); latest != g.start {
		superseded = fmt.Sprintf("The write at %s landed after a newer grant had been made.", e.Place)
	}
	if s.system.placement != "remote" {
		why := cmp.Or(superseded, s.mayHaveLapsed(e))
		if why != "" && s.system.placement == "" {
			why += ` That matters unless the target is remote; say which it is with "placement" in a header.`
		}
		return why
	}
	if superseded == "" {
		return ""
	} else if unknown := s.unknown(e).events; len(unknown) > 0 && !sure(e, unknown[0]) {
		return whichGrant(unknown[0])
	}
	newer := func(x *event) bool { return x.grant == nil || x.grant.id > g.id }
	return cmp.Or(rival, s.near(s.visits(e), e, newer), s.unrecorded(history.Read))
}

// mayHaveLapsed says why the write's grant may have been reclaimed before it landed.
func (s staleness) mayHaveLapsed(e *event) string {
	g := e.grant
	for _, end := range g.ends {
		switch {
		case end.Kind != history.Reclaimed || sure(e, end):
		case !sure(end, e):
			return unordered(e, end)
		case end.derived:
			why := fmt.Sprintf(
				"The write at %s landed after %s, and no line says when that lease was reclaimed.",
				e.Place,
				describeEvent(end),
			)
			if !s.system.records[history.Reclaimed] {
				why += ` Record "reclaimed" lines; if the logs would show one and none happened, list "reclaimed" under "records" in a header.`
			}
			return why
		case !slices.ContainsFunc(g.ends, func(other *event) bool { return other.Kind == history.Released && sure(other, end) }):
			return fmt.Sprintf("The write at %s landed after %s.", e.Place, describeEvent(end))
		}
	}
	if g.promise == nil && !s.system.records[history.Reclaimed] {
		return noDeadline(g)
	}
	return ""
}
