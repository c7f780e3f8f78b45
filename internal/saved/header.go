// Package saved writes failures as files that a person can read and edit, and that replay wherever they are moved.
package saved

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
)

// maxTold is how many of a long story's last lines a header shows.
const maxTold = 60

// Header is the comment that begins a saved failure: a title, the story, and some closing lines.
func Header(title string, f *results.Failure, closing ...string) string {
	lines := []string{title, f.Why, ""}
	if f.History != nil {
		story := Told(f.History, f.Event)
		if extra := len(story) - maxTold; extra > 0 {
			lines = append(lines, "  ("+text.Count(extra, "earlier line")+" left out)")
			story = story[extra:]
		}
		lines = append(lines, story...)
	}
	var b strings.Builder
	for _, line := range slices.Concat(lines, []string{""}, closing) {
		b.WriteString(comment(line))
	}
	return b.String()
}

// Told is a run's story as plain lines, up to an event, or whole if upTo is negative.
func Told(h *history.History, upTo int) (lines []string) {
	for _, l := range narrate.Story(h, upTo) {
		lines = append(lines, fmt.Sprintf("%8ss  %s", narrate.Seconds(l.At, 3), l.Text))
	}
	return lines
}

// comment keeps users' text inside one comment line.
func comment(line string) string { return strings.TrimSpace("# "+text.Terminal(line)) + "\n" }
