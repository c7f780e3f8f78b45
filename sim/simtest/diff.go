package simtest

import (
	"fmt"

	"github.com/google/go-cmp/cmp"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/sim/history"
)

// Diff compares two histories with go-cmp, and returns "" if they are equal. It
// shows the difference in sentences, or field by field if those are the same.
func Diff(want, got *history.History) string {
	if want != nil && got != nil {
		if diff := cmp.Diff(sentences(want), sentences(got)); diff != "" {
			return diff
		}
	}
	return cmp.Diff(want, got)
}

func sentences(h *history.History) []string {
	lines := make([]string, len(h.Events))
	for i, e := range h.Events {
		lines[i] = fmt.Sprintf("%s %s", narrate.Time(e.At), narrate.Sentence(h, i))
	}
	return lines
}
