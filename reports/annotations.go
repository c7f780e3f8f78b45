package reports

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/term"
)

// Annotations writes the workflow commands that make GitHub Actions mark each
// failing scenario at its File and Line.
func Annotations(w io.Writer, all []Searched) error {
	var b strings.Builder
	for _, s := range all {
		if !s.needsAttention() {
			continue
		}
		failures := s.surprises()
		for _, f := range failures {
			lines := []string{f.Why}
			if f.History != nil {
				story, _ := lastLines(failureStory(f), 20)
				for i, at := range storyTimes(story) {
					lines = append(lines, at+"  "+story[i].Text)
				}
			}
			b.WriteString(s.annotation("error", string(f.Invariant)+" is broken", append(lines, s.replayCommands(f)...)))
		}
		if len(failures) == 0 {
			level := "error"
			if s.standing() == standsUndecided && !s.unsearched {
				level = "warning"
			}
			b.WriteString(s.annotation(level, s.word(), []string{s.complaint()}))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (s Searched) annotation(level, title string, lines []string) string {
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
	place := ""
	if s.Line > 0 {
		place = fmt.Sprintf("file=%s,line=%d,", property(text.Terminal(cmp.Or(s.File, s.Source))), s.Line)
	}
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(term.Inert(text.Terminal(line)), "%", "%25")
	}
	return fmt.Sprintf(
		"::%s %stitle=%s::%s\n",
		level,
		place,
		property(term.Inert(text.Terminal(s.name()+": "+title))),
		strings.Join(lines, "%0A"),
	)
}
