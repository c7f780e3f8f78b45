package reports

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/reports/internal/timeline"
	"github.com/fencesim/fencesim/sim/history"
)

// mermaid draws a story as a sequence diagram. Participants go by number, so
// that no name can be taken for a keyword.
func mermaid(h *history.History, story []narrate.Line, broken []invariants.Violation) string {
	var cast []history.Actor
	var body strings.Builder
	for i, at := range storyTimes(story) {
		l := story[i]
		e := &h.Events[l.Event]
		place := timeline.Scene(h, e)
		cast = append(cast, e.Actor, place)
		names := brokenAt(broken, l.Event)
		if len(names) > 0 {
			body.WriteString("    rect rgba(220, 50, 47, 0.18)\n")
		}
		says := mermaidText(at + ": " + l.Text)
		switch {
		case place == e.Actor,
			e.Kind == history.Reclaimed,
			e.Kind == history.Forgotten,
			e.Kind == history.Touched,
			e.Kind == history.Struck:
			fmt.Fprintf(&body, "    Note over p%d: %s\n", place, says)
		case e.Kind == history.Granted, e.Kind == history.Read:
			fmt.Fprintf(&body, "    p%d-->>p%d: %s\n", place, e.Actor, says)
		case e.Kind == history.Refused:
			fmt.Fprintf(&body, "    p%d-xp%d: %s\n", e.Actor, place, says)
		default:
			fmt.Fprintf(&body, "    p%d->>p%d: %s\n", e.Actor, place, says)
		}
		if len(names) > 0 {
			fmt.Fprintf(&body, "    Note over p%d: %s\n    end\n", place, mermaidText("This breaks "+text.And(names)))
		}
	}
	slices.Sort(cast)
	head := "sequenceDiagram\n"
	for _, a := range timeline.Arrange(h, slices.Compact(cast)) {
		head += fmt.Sprintf("    participant p%d as %s\n", a, mermaidText(narrate.Actor(h, a)))
	}
	return head + body.String()
}

// mermaidText wraps s, and writes as an entity every character that could be syntax.
func mermaidText(s string) string {
	var b strings.Builder
	for i, line := range term.Wrap(text.Shorten(text.Terminal(s), 200), 34) {
		if i > 0 {
			b.WriteString("<br/>")
		}
		for at, r := range line {
			// A colon is harmless after a time or a bracket, and common there.
			colon := r == ':' && at > 0 && strings.ContainsRune("s)", rune(line[at-1]))
			if colon || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,'/()_-", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
	}
	return b.String()
}
