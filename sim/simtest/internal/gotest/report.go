package gotest

import (
	"fmt"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/sim/history"
)

// Advice is a paragraph to follow a report.
func Advice(heading string, lines ...string) string {
	return "\n  " + heading + "\n    " + strings.Join(lines, "\n    ") + "\n"
}

// Told is a run's story as plain lines, up to an event, or whole if upTo is negative.
func Told(h *history.History, upTo int) (lines []string) {
	for _, l := range narrate.Story(h, upTo) {
		lines = append(lines, fmt.Sprintf("%9s  %s", narrate.Time(l.At), l.Text))
	}
	return lines
}
