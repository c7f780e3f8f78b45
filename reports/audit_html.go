package reports

import (
	"cmp"
	"fmt"
	"io"

	"github.com/fencesim/fencesim/internal/audit"
	"github.com/fencesim/fencesim/reports/internal/page"
)

// AuditHTML writes one self-contained page with the answers of an audit, and the
// run behind each no. Source is the scenario's file or built-in name, as it was typed.
func AuditHTML(w io.Writer, r *audit.Result, source string) error {
	tone := standingTones[verdictStanding(r.Verdict())]
	p := page.Page{
		Command: "audit",
		Title:   cmp.Or(r.Scenario.Name, source),
		About:   r.Scenario.About,
		Badge:   page.Badge{Tone: tone, Word: verdictWord(r.Verdict())},
	}
	tones := map[audit.Answer]page.Tone{audit.Yes: page.Good, audit.No: page.Bad, audit.CannotBeShown: page.Unsure}
	var answers page.Items
	var refutations []page.Block
	for i := range r.Findings {
		f := &r.Findings[i]
		question := fmt.Sprintf("%d. %s", f.Number, f.Question)
		item := page.Item{
			Badge: page.Badge{Tone: tones[f.Answer], Word: f.Answer.Words()},
			Title: question,
			Text:  f.Evidence,
		}
		if f.Answer == audit.CannotBeShown {
			item.Badge.Word = "cannot be shown"
		}
		if f.Failure != nil {
			item.Code = refutationCommands(r, f, source)
			item.Link = &page.Link{Text: "Show the run", To: fmt.Sprintf("question-%d", f.Number)}
			refutations = append(
				refutations,
				page.Fold{
					Badge:  item.Badge,
					Title:  question,
					ID:     item.Link.To,
					Open:   len(refutations) == 0,
					Blocks: []page.Block{refutationCard(f)},
				},
			)
		}
		answers = append(answers, item)
	}
	summary := page.Card{Tone: tone, Lead: auditTally(r), Blocks: []page.Block{page.Aside(auditCovered(r))}}
	if facts := systemFacts(&r.Scenario, r.Notes); len(facts) > 0 {
		summary.Blocks = append(summary.Blocks, pageFacts(facts))
	}
	if len(refutations) == 0 {
		summary.Blocks = append(summary.Blocks, answers)
		p.Blocks = []page.Block{summary}
		return p.Write(w)
	}
	p.Blocks = append(
		append([]page.Block{summary}, refutations...),
		page.Card{Title: "Every question", Blocks: []page.Block{answers}},
	)
	return p.Write(w)
}

func refutationCard(f *audit.Finding) page.Card {
	card := page.Card{Tone: page.Bad, Lead: f.Failure.Why}
	if f.Changed != "" {
		card.Blocks = append(card.Blocks, page.Aside(foundWith(f)))
	}
	card.Blocks = append(card.Blocks, viewer(f.Failure.History, violationOf(f.Failure)))
	if remedies := rankedRemedies(f.Failure); len(remedies) > 0 {
		card.Blocks = append(card.Blocks, remedyCard(remedies))
	}
	return card
}
