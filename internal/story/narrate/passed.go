package narrate

import (
	"slices"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// StoppedBy tells the first thing in a history that kept a write from landing, or "".
func StoppedBy(h *history.History) string {
	for _, stops := range []func(history.Event) bool{
		func(e history.Event) bool { return e.Kind == history.Refused && e.Refusal.Stale() },
		func(e history.Event) bool { return e.Kind == history.Refused || e.Kind == history.Deduplicated },
		func(e history.Event) bool { return e.State == history.StaleOwner || e.State == history.Conflicted },
	} {
		if i := slices.IndexFunc(h.Events, stops); i >= 0 {
			return Sentence(h, i)
		}
	}
	return ""
}

// Uneventful says why a story passed in which nothing was refused. It is aboutRepeats if it once applied a task twice.
func Uneventful(h *history.History, aboutRepeats bool) string {
	has := func(match func(history.Event) bool) bool { return slices.ContainsFunc(h.Events, match) }
	usedAlias := has(func(e history.Event) bool { return e.Fault == history.Alias })
	grantedAlias := has(
		func(e history.Event) bool { return e.Kind == history.Granted && int(e.Key) >= len(h.Setup.Resources) },
	)
	leased := has(func(e history.Event) bool { return e.Kind == history.Granted && e.Until != fence.Forever })
	lostLease := has(func(e history.Event) bool { return e.Kind == history.Reclaimed || e.Kind == history.Forgotten })
	switch {
	case aboutRepeats:
		return "Every step happened, and each task took effect at most once."
	case usedAlias && !grantedAlias:
		return "Both names were one key, so the workers took turns."
	case leased && !lostLease:
		return "No lease was lost, so no write was late."
	}
	return "Every step happened, and nothing needed refusing."
}
