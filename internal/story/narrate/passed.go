package narrate

import (
	"cmp"
	"slices"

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

// upheld says, for the invariant that a story once broke, what it means that it holds now.
var upheld = map[string]string{
	"single-writer":          "no two grants were live at once",
	"no-lost-update":         "no write was lost",
	"no-stale-apply":         "no write came too late",
	"one-commit-per-version": "no version had two commits",
	"token-order":            "no lower token overwrote a higher one",
	"no-partial-effect":      "nothing was left half done",
	"bounded-retry":          "every retry read again and kept to its budget",
	"honest-outcome":         "each task reported what its target had done",
	"at-most-once":           "each task took effect at most once",
	"progress":               "every task ended",
	"bounded-hold":           "no transaction stayed open too long",
	"merge-preserves":        "no merge dropped a change",
	"exclusive-work":         "no two workers were inside guarded work at once",
	"honest-lock":            "each holder was told the truth",
	"no-silent-gap":          "each holder heard of every gap",
	"no-needless-loss":       "no holder lost its lock without a cause",
	"no-orphan-grant":        "no grant was left that nobody believed in",
}

// Uneventful says why a story passed in which nothing was refused, given the invariant that it once broke.
func Uneventful(h *history.History, invariant string) string {
	has := func(match func(history.Event) bool) bool { return slices.ContainsFunc(h.Events, match) }
	usedAlias := has(func(e history.Event) bool { return e.Fault == history.Alias })
	granted := has(func(e history.Event) bool { return e.Kind == history.Granted })
	grantedAlias := has(
		func(e history.Event) bool { return e.Kind == history.Granted && int(e.Key) >= len(h.Setup.Resources) },
	)
	if usedAlias && granted && !grantedAlias && invariant != "at-most-once" {
		return "Both names were one key, so the workers took turns."
	}
	return "Every step happened, and " + cmp.Or(upheld[invariant], invariant+" holds") + "."
}
