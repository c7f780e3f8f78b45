package recorded

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/sim/history"
)

// A refused release or renewal shows that a grant had ended, but not when. The coordinator may have lost or revoked
// it. Or its holder was paused before it logged the grant, which is then older than its line, and may have lapsed
// before the first write.

// refusesGrant reports whether an event is the refusal of a release or a renewal.
func refusesGrant(e *event) bool {
	return (e.Kind == history.Refused || e.Kind == history.Told) &&
		(e.Site == history.ReleaseRequest || e.Site == history.RenewRequest)
}

// mayBeLoggedLate reports whether nothing bounds how long before its line an event happened.
func mayBeLoggedLate(e *event) bool { return e.StampedBy != histfile.Server && !e.HasLag }

// learnRenewal keeps liveAt. A renewal that may be logged late was still sent after the grant's line before it.
func (g *grant) learnRenewal(e *event) {
	g.liveAt = either(mayBeLoggedLate(e), g.lastExtended, e)
	g.lastExtended = e
}

// refusedEarly reports whether the refusal surely came before the grant's deadline.
func (g *grant) refusedEarly() bool {
	return g.promise != nil && g.refusal.hi < g.promise.earliestDeadline()
}

// endedUnseen reports whether a refusal shows that the grant ended, and nothing shows when.
func (g *grant) endedUnseen() bool {
	if g.refusal == nil || g.forgotten != nil {
		return false
	}
	recorded := func(end *event) bool {
		return !end.derived && (end.Kind == history.Reclaimed || !sure(g.refusal, end))
	}
	lapsed := g.promise != nil && !mayBeLoggedLate(g.promise) && !g.refusedEarly()
	return !lapsed && !slices.ContainsFunc(g.ends, recorded)
}

// mayHaveEndedUnseen reports whether the end that a refusal shows may have come before e.
func (g *grant) mayHaveEndedUnseen(e *event) bool {
	return g.endedUnseen() && (g.liveAt == nil || !sure(e, g.liveAt))
}

// mayBeOlderThanItsLine reports whether a refusal suggests that the grant had already ended when it was logged.
// An early refusal belies even the interval that a client gave.
func (g *grant) mayBeOlderThanItsLine() bool {
	return g.endedUnseen() && g.liveAt == nil && g.start.StampedBy != histfile.Server &&
		(!g.start.HasLag || g.refusedEarly())
}

// mayPredate reports whether a refusal suggests that the grant is older than another, whatever their lines' times say.
func (g *grant) mayPredate(other *grant) bool {
	newerByToken := other.start.Token != 0 && g.start.Token > other.start.Token
	return g.mayBeOlderThanItsLine() && !newerByToken && !sameActor(g.start, other.start)
}

func sameActor(a, b *event) bool { return a.Actor != "" && a.Actor == b.Actor }

func (g *grant) refusalDoubt() string {
	why := fmt.Sprintf("The %s at %s was refused, so the grant at %s had ended, and nothing shows when.",
		g.refusal.Site, g.refusal.Place, g.start.Place)
	if g.mayBeOlderThanItsLine() {
		why += ` Its holder may have been paused before it logged the grant; give that line its "at_earliest".`
	}
	return why
}

// mayBeZombie says why a write's grant may have been dead, though the times say that it was live.
func (s staleness) mayBeZombie(e *event) string {
	g := e.grant
	if s.system.placement != "remote" && g.mayHaveEndedUnseen(e) {
		return g.refusalDoubt()
	}
	granted := s.granted(e)
	previous := granted.previous(g.start)
	if previous == nil || sameActor(previous, g.start) {
		return ""
	}
	if mayBeLoggedLate(g.start) && g.start.Token != 0 && g.start.Token < previous.Token {
		return fmt.Sprintf(`The grant at %s has a lower token than that at %s, so it may be the older one, logged late; `+
			`give its line an "at_earliest".`, g.start.Place, previous.Place)
	}
	if !g.mayBeOlderThanItsLine() {
		return ""
	}
	for other := range granted.earlier(g.start) {
		if sameActor(other, g.start) {
			break
		}
		if g.mayPredate(other.grant) {
			return g.refusalDoubt()
		}
	}
	return ""
}
