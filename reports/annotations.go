package reports

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/term"
)

// keptAnnotations is how many errors of a step GitHub's runner keeps, and how many warnings. It drops the rest unsaid.
const keptAnnotations = 10

// annotation is a workflow command, and its title as plain text.
type annotation struct{ level, title, command string }

// Annotations writes the workflow commands that make GitHub Actions mark each
// failing scenario at its File and Line. If there are more than GitHub keeps, the
// last that it does keep lists the rest.
func Annotations(w io.Writer, all []Searched) error {
	var list []annotation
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
			lines = append(lines, s.replayCommands(f)...)
			list = append(list, s.annotation("error", string(f.Invariant)+" is broken", lines))
		}
		if len(failures) == 0 {
			level := "error"
			if s.standing() == standsUndecided && !s.unsearched {
				level = "warning"
			}
			list = append(list, s.annotation(level, s.word(), []string{s.complaint()}))
		}
	}
	var b strings.Builder
	for _, a := range withinLimit(withinLimit(list, "error"), "warning") {
		b.WriteString(a.command)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// withinLimit replaces the annotations of a level that GitHub would drop by one that names them.
func withinLimit(list []annotation, level string) []annotation {
	var kept []annotation
	var titles []string
	for _, a := range list {
		if a.level == level {
			titles = append(titles, a.title)
		}
		if a.level != level || len(titles) < keptAnnotations {
			kept = append(kept, a)
		}
	}
	if len(titles) <= keptAnnotations {
		return list
	}
	rest := titles[keptAnnotations-1:]
	return append(kept, newAnnotation(level, "", fmt.Sprintf("%d more, told in the job summary", len(rest)), rest))
}

func (s Searched) annotation(level, title string, lines []string) annotation {
	place := ""
	if s.Line > 0 {
		place = fmt.Sprintf("file=%s,line=%d,", escapeProperty(text.Terminal(cmp.Or(s.File, s.Source))), s.Line)
	}
	return newAnnotation(level, place, s.name()+": "+title, lines)
}

var escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace

func newAnnotation(level, place, title string, lines []string) annotation {
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(term.Inert(text.Terminal(line)), "%", "%25")
	}
	shown := escapeProperty(term.Inert(text.Terminal(title)))
	return annotation{level, title, fmt.Sprintf("::%s %stitle=%s::%s\n", level, place, shown, strings.Join(lines, "%0A"))}
}
