package timeline

import (
	"fmt"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim/history"
)

// Glyph names a symbol. Each has its own shape, so that none depends on colour.
type Glyph string

// The glyphs.
const (
	Grant     Glyph = "grant"
	Reclaim   Glyph = "reclaim"
	Look      Glyph = "read"
	Write     Glyph = "write"
	Refusal   Glyph = "refused"
	Strike    Glyph = "fault"
	Dot       Glyph = "dot"
	Wait      Glyph = "waiting"
	Committed Glyph = "committed"
	Conflict  Glyph = "conflict"
	Stale     Glyph = "stale"
	Unknown   Glyph = "unknown"
	Ended     Glyph = "ended"
)

var runes = map[Glyph]string{
	Grant: "+", Reclaim: "«", Look: "○", Write: "●", Refusal: "Ø", Strike: "!", Dot: "·",
	Wait: "…", Committed: "✓", Conflict: "≠", Stale: "×", Unknown: "?", Ended: "–",
}

// Rune is the glyph as one cell of text.
func (g Glyph) Rune() string { return runes[g] }

// Mark is something that happens in an instant.
type Mark struct {
	Event int
	// Actor is where it happens.
	Actor history.Actor
	Glyph Glyph
	// Label is empty for routine events.
	Label string
}

func (t *Timeline) marks() []Mark {
	h := t.History
	var list []Mark
	coordinator := coordinatorOf(h)
	shown := map[history.Actor]string{}
	for i := range h.Events {
		e := &h.Events[i]
		glyph, label := t.mark(e)
		if e.Kind == history.Entered || e.Kind == history.Finished {
			// An outcome often repeats the state before it.
			if e.Kind == history.Finished && label == shown[e.Actor] {
				continue
			}
			shown[e.Actor] = label
		}
		if glyph != "" {
			list = append(list, Mark{i, scene(h, e, coordinator), glyph, label})
		}
	}
	return list
}

func (t *Timeline) mark(e *history.Event) (Glyph, string) {
	h := t.History
	who := t.shortName(e.Actor)
	switch e.Kind {
	case history.Granted:
		if e.Token == 0 {
			return Grant, "grants " + who
		}
		return Grant, who + ": " + tokenLabel(h, e)
	case history.Reclaimed:
		return Reclaim, "reclaims"
	case history.Forgotten:
		return Reclaim, "forgets " + who
	case history.Renewed, history.Released, history.Enqueued, history.Dequeued:
		return Dot, ""
	case history.Read:
		if e.Flags&history.Verifying != 0 {
			return Look, who + " rereads" + versionLabel(e)
		}
		return Look, who + " reads" + versionLabel(e)
	case history.Wrote, history.Added, history.Merged:
		return Write, who + " writes" + versionLabel(e)
	case history.Touched:
		return Dot, fmt.Sprintf("touched: v%d", e.Version)
	case history.Refused:
		return Refusal, "refuses " + who
	case history.Deduplicated:
		return Dot, who + ": repeat"
	case history.Began:
		return Dot, who + " begins"
	case history.Ended:
		return Dot, who + " ends"
	case history.Effect:
		return Write, who + ": effect"
	case history.Entered:
		if e.State >= history.Committed {
			return status(e)
		}
	case history.Finished:
		return status(e)
	case history.TimedOut:
		if e.Site != history.ClaimRequest && e.Site != history.RenewRequest && e.Site != history.ReleaseRequest {
			return Dot, "timeout"
		}
	case history.StopRequested:
		return Dot, "asked to stop"
	case history.LedgerOpened, history.LedgerClosed:
		return Dot, strings.ReplaceAll(e.Kind.String(), "-", " ")
	case history.Restarted:
		return Dot, "restarts"
	case history.Noted:
		if e.Text >= 0 && int(e.Text) < len(h.Setup.Texts) {
			note := strings.TrimPrefix(h.Setup.Texts[e.Text], narrate.Actor(h, e.Actor)+narrate.Prints)
			return Dot, term.Cut(note, textWidth)
		}
	case history.Struck:
		return Strike, e.Fault.String()
	}
	return "", ""
}

// versionLabel leaves out version 0, which is also what a log has that gives none.
func versionLabel(e *history.Event) string {
	if e.Version == 0 {
		return ""
	}
	return fmt.Sprintf(" v%d", e.Version)
}

// status is what a worker shows after it enters a state or finishes a task.
func status(e *history.Event) (Glyph, string) {
	outcome := e.Outcome
	if e.Kind == history.Entered {
		switch e.State {
		case history.Proposed:
			outcome = history.OutcomeWaiting
		case history.Committed:
			outcome = history.OutcomeCommitted
		case history.Conflicted:
			outcome = history.OutcomeConflict
		case history.StaleOwner:
			outcome = history.OutcomeStaleOwner
		case history.ReconciliationRequired:
			outcome = history.OutcomeUnknown
		default:
			return Dot, "working"
		}
	}
	word := strings.ReplaceAll(outcome.String(), "-", " ")
	switch outcome {
	case history.OutcomeWaiting:
		return Wait, word
	case history.OutcomeCommitted:
		return Committed, word
	case history.OutcomeConflict:
		return Conflict, word
	case history.OutcomeStaleOwner:
		return Stale, word
	case history.OutcomeUnknown:
		return Unknown, word
	}
	return Ended, word
}
