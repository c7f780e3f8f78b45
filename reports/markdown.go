package reports

import (
	"fmt"
	"io"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

const (
	// markdownLines is the longest story that still reads as a diagram.
	markdownLines = 40
	// markdownBytes leaves room under the 1 MiB that GitHub allows a job summary.
	markdownBytes = 800_000
)

var standingSigns = [...]string{standsPassed: "✅", standsFailed: "❌", standsUndecided: "❓", standsSkipped: "➖"}

// Markdown writes a summary for a pull request or a job, with a Mermaid sequence
// diagram of each failure.
func Markdown(w io.Writer, all []Searched) error {
	all = toldApart(all)
	var b strings.Builder
	fmt.Fprintf(
		&b,
		"## %s fencesim: %s\n\n| scenario | result | what was seen |\n|---|---|---|\n",
		standingSigns[worstStanding(all)],
		tally(all),
	)
	for _, s := range all {
		fmt.Fprintf(
			&b,
			"| %s | %s %s | %s |\n",
			markdownText(s.name()),
			standingSigns[s.standing()],
			s.word(),
			markdownText(s.gist()),
		)
	}
	for _, s := range all {
		if !s.needsAttention() && (len(all) > 1 || isGate(all)) {
			continue
		}
		if b.Len() > markdownBytes {
			b.WriteString("\nThe details of the other scenarios do not fit here; the HTML report has them all.\n")
			break
		}
		s.markdown(&b)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (s Searched) markdown(b *strings.Builder) {
	fmt.Fprintf(b, "\n### %s %s\n", standingSigns[s.standing()], markdownText(s.name()))
	for _, reason := range s.Result.Reasons {
		fmt.Fprintf(b, "\n> %s\n", markdownText(fullStop(reason)))
	}
	if r := s.Replayed; r != nil && len(r.Broken) == 0 && r.History != nil {
		fmt.Fprintf(b, "\n%s\n", markdownText(runHeadline(r).Text))
		markdownStory(b, r.History, narrate.Story(r.History, -1), nil)
	} else if r != nil && r.Answer != "" {
		fmt.Fprintf(b, "\n%s\n", markdownText(replayAnswer(r)))
	}
	for _, f := range s.surprises() {
		fmt.Fprintf(b, "\n**%s is broken.** %s\n", markdownText(string(f.Invariant)), markdownText(f.Why))
		if f.History != nil {
			markdownStory(b, f.History, failureStory(f), violationOf(f))
		}
		markdownRemedies(b, f)
		if commands := s.replayCommands(f); len(commands) > 0 {
			// Each line starts with "simrun", so none can close the fence.
			fmt.Fprintf(b, "\nReplay it:\n\n```sh\n%s\n```\n", strings.Join(commands, "\n"))
		}
	}
	b.WriteString("\n")
	for _, fact := range s.covered() {
		fmt.Fprintf(b, "- %s: %s\n", fact.Label, markdownText(fact.Text))
	}
}

func markdownStory(b *strings.Builder, h *history.History, story []narrate.Line, broken []invariants.Violation) {
	story, omitted := lastLines(story, markdownLines)
	if len(story) == 0 {
		return
	}
	if omitted > 0 {
		fmt.Fprintf(b, "\nLeft out: %s.\n", text.Count(omitted, "earlier step"))
	}
	fmt.Fprintf(b, "\n```mermaid\n%s```\n\n| time | what happens |\n|--:|---|\n", mermaid(h, story, broken))
	for i, at := range storyTimes(story) {
		says := markdownText(story[i].Text)
		if len(brokenAt(broken, story[i].Event)) > 0 {
			says = "❌ **" + says + "**"
		}
		fmt.Fprintf(b, "| %s | %s |\n", at, says)
	}
}

func markdownRemedies(b *strings.Builder, f *sim.Failure) {
	list := rankedRemedies(f)
	if len(list) == 0 {
		return
	}
	b.WriteString("\n| change | effect |\n|---|---|\n")
	for i := range list {
		says := remedyText(&list[i])
		fmt.Fprintf(b, "| %s | **%s**: %s |\n", markdownText(list[i].Change), says.Label, markdownText(says.Text))
	}
}

// markdownText makes s plain text anywhere in GitHub's or GitLab's Markdown.
func markdownText(s string) string {
	s = strings.TrimSpace(text.Terminal(s))
	var b strings.Builder
	for i, r := range s {
		rest := s[i:]
		switch {
		case r == '<':
			b.WriteString("&lt;")
			continue
		case r == '>':
			b.WriteString("&gt;")
			continue
		case strings.ContainsRune("\\`*_[]|~#&!$@{}", r),
			r == ':' && !strings.HasPrefix(rest, ": "),
			r == '.' && strings.HasSuffix(strings.ToLower(s[:i]), "www"),
			// These start a list only at the start of a line.
			strings.ContainsRune("-+=.)", r) && strings.Trim(s[:i], "0123456789") == "":
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
