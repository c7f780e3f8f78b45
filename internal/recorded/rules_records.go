package recorded

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

func hasExpected(e *event) bool { return e.Flags&history.HasExpected != 0 }

func noLostUpdate(w *world) ([]part, string) {
	commits := lanes(w, byRecord, isCommit)
	// sawWhat says why it is not known which write an event saw, unless none can have come before it.
	sawWhat := func(e *event, names bool, keys string) string {
		l := commits(e)
		switch {
		case e.sawKnown || l.previous(e) == nil && w.near(l, e, nil) == "":
			return ""
		case !names:
			return lacks(e, keys)
		}
		return fmt.Sprintf(
			`The write that %s saw is not exactly one of those recorded; record every write, each with its own "version" or "stamp".`,
			describeEvent(e),
		)
	}
	writes := part{
		noun: "write", subject: isCommit,
		view: func(e *event, _ *history.Event, _ *monitor.Facts) bool { return e.Kind != history.Read },
		lack: func(e *event) string {
			if e.Kind != history.Wrote {
				return ""
			}
			return sawWhat(e, e.Basis != "" || hasExpected(e), `"expected" or "basis" to say what its author had read`)
		},
		doubtViolation: func(e *event) string { return w.mayNotReplace(commits(e), e) },
		doubtPass:      func(e *event) string { return w.near(commits(e), e, nil) },
	}
	reads := part{
		noun: "read",
		subject: func(e *event) bool {
			return e.Kind == history.Read && !w.system.replicated && len(e.record.commits) > 0
		},
		view: func(e *event, out *history.Event, f *monitor.Facts) bool {
			if e.Kind == history.Read && (e.Value == "" || e.saw == nil || e.saw.Value == "") {
				out.Value = f.Record(out.Resource, out.Target).Value
			}
			return true
		},
		lack: func(e *event) string {
			return sawWhat(e, e.Stamp != "" || e.HasVersion, `"version" or "stamp" to say what it saw`)
		},
		doubtViolation: func(e *event) string {
			last := commits(e).previous(e)
			if last == e.saw {
				return ""
			}
			for p := range commits(e).earlier(e) {
				if (e.saw == nil || sure(e.saw, p)) && sure(p, e) {
					return ""
				}
			}
			return between(e.saw, last, e)
		},
		doubtPass: func(e *event) string { return w.near(commits(e), e, nil) },
	}
	return []part{writes, reads}, "No write is recorded."
}

// between says why b is not surely between a and c.
func between(a, b, c *event) string {
	if a != nil && !sure(a, b) {
		return unordered(a, b)
	}
	return unordered(b, c)
}

// mayNotReplace says why a write did not surely replace another task's write that it had not read.
func (w *world) mayNotReplace(commits *lane, e *event) (why string) {
	// A task may replace its own write unread, so one that could be the same
	// task's must not be able to come just before it.
	kin := func(a, b *event) bool {
		if a.Intent != "" && b.Intent != "" {
			return a.Intent == b.Intent
		}
		return a.Actor == b.Actor || a.Actor == "" || b.Actor == ""
	}
	alone := func(e *event) string { return w.near(commits, e, func(x *event) bool { return kin(x, e) }) }
	why = alone(e)
	if why != "" {
		return why
	}
	for p := range commits.earlier(e) {
		switch {
		case p == e.saw || kin(p, e) && why != "":
			return cmp.Or(why, tooFarBack)
		case kin(p, e):
			return fmt.Sprintf(`The writes at %s and %s could be one task's; give each its "intent".`, p.Place, e.Place)
		}
		// Of two writes made from the same read, whichever is second loses the other.
		twins := p.Kind == history.Wrote && p.sawKnown && p.saw == e.saw &&
			(p.Intent != "" && e.Intent != "" || p.Actor != e.Actor)
		ordered := (e.saw == nil || sure(e.saw, p)) && sure(p, e)
		if !ordered && !twins {
			why = cmp.Or(why, between(e.saw, p, e))
			continue
		}
		doubt := w.near(commits, p, func(x *event) bool { return x != e && (kin(x, e) || !ordered && kin(x, p)) })
		if doubt == "" && !ordered {
			doubt = w.near(commits, e, func(x *event) bool { return x != p && kin(x, p) })
		}
		if doubt == "" {
			return ""
		}
		why = cmp.Or(why, doubt)
	}
	return cmp.Or(why, tooFarBack)
}

// rivalled reports whether a write's record has another.
func rivalled(e *event) bool { return len(e.record.commits) > 1 }

// twice says that a line which was left out as a repeat may have been a second event.
func twice(e *event) string {
	if e.repeated && !e.HasVersion && e.Stamp == "" {
		return fmt.Sprintf(
			`The line at %s appears twice, and has no "version" or "stamp" to tell one event from two.`,
			e.Place,
		)
	}
	return ""
}

func oneCommitPerVersion(w *world) ([]part, string) {
	conditional := lanes(w, byRecord, func(e *event) bool { return isCommit(e) && hasExpected(e) })
	return []part{{
		noun:    "write",
		subject: func(e *event) bool { return isCommit(e) && len(conditional(e).events) > 0 },
		lack: func(e *event) string {
			if !hasExpected(e) {
				return lacks(e, `"expected", though other writes to its record do`)
			}
			return twice(e)
		},
	}}, `No write has an "expected" version.`
}

func tokenOrder(w *world) ([]part, string) {
	commits := lanes(w, byRecord, isCommit)
	tokens := lanes(w, byResource, func(e *event) bool { return e.Token != 0 })
	return []part{{
		noun:    "write",
		subject: func(e *event) bool { return isCommit(e) && len(tokens(e).events) > 0 && (e.Token != 0 || !e.HasToken) },
		lack: func(e *event) string {
			if !e.HasToken && rivalled(e) {
				return lacks(e, `"token"; give 0 if it carried none`)
			}
			return ""
		},
		doubtViolation: func(e *event) (why string) {
			for p := range commits(e).earlier(e) {
				if p.Token > e.Token && sure(p, e) {
					return ""
				} else if p.Token > e.Token && why == "" {
					why = unordered(p, e)
				}
			}
			return cmp.Or(why, tooFarBack)
		},
		doubtPass: func(e *event) string {
			return w.near(commits(e), e, func(x *event) bool { return x.Token > e.Token })
		},
	}}, `No write is recorded for a resource that has tokens.`
}

func atMostOnce(w *world) ([]part, string) {
	// A task may well write two resources, or have an effect at two services.
	var places table[[3]string]
	effects := lanes(w, func(e *event) string { return e.Peer }, kinds(history.Effect))
	view := func(e *event, out *history.Event, _ *monitor.Facts) bool {
		switch {
		case e.Intent == "":
			out.Intent = 0
		case e.Kind == history.Effect:
			out.Intent = fence.Intent(1 + places.number([3]string{e.Intent, "", e.Peer}))
		case isCommit(e):
			out.Intent = fence.Intent(1 + places.number([3]string{e.Intent, e.Resource}))
		}
		return isCommit(e) || e.Kind == history.Effect
	}
	lack := func(e *event) string {
		// Another batch may have an effect at the same service.
		otherEffects := len(effects(e).events) > 1 || w.partial && w.effects > 1
		if e.Intent == "" && (isCommit(e) && rivalled(e) || e.Kind == history.Effect && otherEffects) {
			return lacks(e, `"intent" to say which task it belongs to`)
		}
		return twice(e)
	}
	return []part{
		{noun: "write", subject: isCommit, view: view, lack: lack},
		{noun: "effect", subject: kinds(history.Effect), view: view, lack: lack},
	}, "No write or effect is recorded."
}

func resourceRule(w *world) ([]part, string) {
	return []part{{
		noun: "write",
		subject: func(e *event) bool {
			r := w.system.resources[e.Resource]
			return isCommit(e) && (r.Min != nil || r.Max != nil)
		},
		view: func(e *event, out *history.Event, _ *monitor.Facts) bool {
			out.Value, _ = strconv.ParseInt(e.Value, 10, 64)
			return true
		},
		lack: func(e *event) string {
			if _, err := strconv.ParseInt(e.Value, 10, 64); err != nil {
				return lacks(e, `"value" that is a whole number`)
			}
			return ""
		},
	}}, `No write is recorded for a resource that a header gives a "min" or a "max".`
}

func mergePreserves(*world) ([]part, string) {
	return []part{{
		noun: "merge", subject: kinds(history.Merged),
		lack: func(*event) string { return "A real system's lines do not say which changes a merged value holds." },
	}}, "No merge is recorded."
}

// evidence takes the lines themselves as the evidence, so what they leave out is missing.
func evidence(w *world) ([]part, string) {
	setup := w.history.Setup
	setup.Actors = slices.Clone(setup.Actors)
	return []part{{
		noun: "write", subject: isCommit, setup: &setup,
		view: func(e *event, out *history.Event, _ *monitor.Facts) bool {
			who := &setup.Actors[out.Actor]
			who.Tokens = w.tokens && underGrant(e)
			who.Release = e.Release
			who.Versions = w.versions
			if e.Intent == "" {
				out.Intent = 0
			}
			if isCommit(e) && e.grant != nil &&
				(e.grant.start.Token == 0 || e.grantUncertain || e.grantAmbiguous || e.grant.start.pos > e.pos) {
				out.Grant = 0
			}
			if e.Stamp != "" || e.HasVersion {
				out.Version = max(out.Version, 1) // any id of the result will do
			}
			return true
		},
	}}, "No write is recorded."
}
