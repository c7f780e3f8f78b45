package recorded

import (
	"cmp"
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// unchangedByRefusal is the part of no-partial-effect that compares a record
// after a refusal with the record before it.
func unchangedByRefusal(w *world) part {
	changed := lanes(w, byRecord, changes)
	read := lanes(w, byRecord, func(e *event) bool { return e.Kind == history.Read && e.HasVersion })
	prior := func(e *event) *event { return cmp.Or(changed(e).previous(e), read(e).previous(e)) }
	// comparable says which fields both the refusal and the line before it give.
	comparable := func(e *event) (version, value, stamp bool) {
		p := prior(e)
		if p == nil {
			return false, false, false
		}
		return e.HasVersion &&
				p.HasVersion, isCommit(p) && e.Value != "" &&
				p.Value != "", isCommit(p) && e.Stamp != "" &&
				e.sawKnown
	}
	steady := func(e *event) string {
		if p := prior(e); !sure(p, e) {
			return unordered(p, e)
		}
		return cmp.Or(w.near(changed(e), e, nil), w.near(changed(e), prior(e), nil))
	}
	return part{
		noun: "refusal", subject: func(e *event) bool { return refusedAtRecord(e) && !w.system.replicated },
		view: func(e *event, out *history.Event, f *monitor.Facts) bool {
			if e.Kind == history.Read && e.HasVersion && changed(e).previous(e) == nil {
				out.Kind = history.Touched // the only word on the state before the history began
			}
			if refusedAtRecord(e) {
				r := f.Record(out.Resource, out.Target)
				version, value, stamp := comparable(e)
				out.Version = either(version, out.Version, r.Version)
				out.Value = either(value, out.Value, r.Value)
				out.Stamp = either(stamp, out.Stamp, r.Stamp)
			}
			return atRecord(e)
		},
		lack: func(e *event) string {
			switch version, _, stamp := comparable(e); {
			case version || stamp:
				return ""
			case !e.HasVersion && e.Stamp == "":
				return lacks(e, `"version" or "stamp" to say what the record held afterwards`)
			}
			return fmt.Sprintf("No earlier line says, in the same terms, what the record held before %s.", describeEvent(e))
		},
		doubtViolation: func(e *event) string {
			if why := steady(e); why != "" {
				return why
			} else if p := prior(e); e.HasVersion && e.Version < p.Version || e.sawKnown && isCommit(p) && e.saw != p {
				return fmt.Sprintf(
					"The line at %s shows an older state of the record, which may be the one that the writer had read.",
					e.Place,
				)
			} else if !w.recordsCommits() {
				return w.unrecorded(history.Wrote)
			}
			return ""
		},
		doubtPass: steady,
	}
}

func refusedAtRecord(e *event) bool { return e.Kind == history.Refused && atRecord(e) }

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// honestRefusals are the parts of honest-outcome that test the reasons a target
// gave. Each shows the checker one reason, since each needs other lines.
func honestRefusals(w *world) []part {
	visits := lanes(w, byRecord, func(e *event) bool { return isCommit(e) || e.Kind == history.Read })
	untold := lanes(w, byRecord, func(e *event) bool { return isVisit(e) && !e.HasToken })
	reason := func(r fence.Refusal, noun string, p part) part {
		p.noun = noun
		p.subject = func(e *event) bool { return refusedAtRecord(e) && e.Refusal&r != 0 }
		p.view = func(e *event, out *history.Event, f *monitor.Facts) bool {
			out.Refusal &= r
			if e.grant != nil && (e.Token == 0 || e.grant.start.Token == 0) && r == fence.StaleReadGeneration {
				out.Token = e.grant.start.Token
			}
			return firstEndOnly(e, out, f)
		}
		return p
	}
	return []part{
		reason(fence.VersionConflict, "version conflict", part{lack: func(e *event) string {
			return either(hasExpected(e) && e.HasVersion, "", lacks(e, `"expected" and "version" to compare`))
		}}),
		reason(fence.StaleToken, "stale token", part{
			lack: func(e *event) string { return either(e.Token != 0, "", lacks(e, `"token"`)) },
			doubtViolation: func(e *event) string {
				if found := untold(e).events; len(found) > 0 {
					return lacks(found[0], `"token"`)
				} else if p := visits(e).previous(e); p == nil || p.Token == 0 || !sure(p, e) {
					return "A higher token may have been accepted before the history began."
				}
				return cmp.Or(
					w.near(visits(e), e, func(x *event) bool { return x.Token > e.Token }),
					w.unrecorded(history.Read),
				)
			},
			doubtPass: func(e *event) (why string) {
				for p := range visits(e).earlier(e) {
					if p.Token > e.Token && sure(p, e) {
						return ""
					} else if p.Token > e.Token && why == "" {
						why = unordered(p, e)
					}
				}
				return cmp.Or(why, tooFarBack)
			},
		}),
		reason(fence.StaleReadGeneration, "stale generation", part{
			lack: func(e *event) string {
				if e.grant == nil || e.grantUncertain || e.grantAmbiguous {
					return whichGrant(e)
				}
				return ""
			},
			doubtViolation: func(e *event) string { return w.mayHaveEnded(e.grant, e) },
			doubtPass: func(e *event) string {
				if g := e.grant; g.endedBy(e) || g.forgotten != nil && sure(g.forgotten, e) {
					return ""
				}
				return cmp.Or(w.mayHaveEnded(e.grant, e), tooFarBack)
			},
		}),
	}
}
