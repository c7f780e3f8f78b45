package reports

import (
	"io"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/recorded"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/sim"
)

const checkedRunID = "run"

// CheckHTML writes one self-contained page about a recorded history.
func CheckHTML(w io.Writer, r *recorded.Result) error {
	tone := standingTones[verdictStanding(r.Verdict)]
	card := page.Card{
		Tone:  tone,
		Title: "Holds in this history",
		Lead:  "Every invariant that applies to what was recorded holds.",
	}
	badge := page.Badge{Tone: tone, Word: verdictWord(r.Verdict)}
	switch {
	case len(r.Broken) > 0:
		card.Title = string(r.Broken[0].Invariant) + " is broken"
		card.Lead = r.Broken[0].Why
	case r.Verdict != sim.Holds:
		card.Lead = fullStop(strings.Join(r.Reasons, "; "))
		card.Title = "Cannot tell from this history"
	}
	block := viewer(r.History, r.Broken)
	if run, ok := block.(page.Run); ok {
		run.ID = checkedRunID
		if !r.Simulated {
			run.Log = r.Gave
		}
		run.Reword = func(i int, usual string) string { return r.Sentence(i, usual) + " (" + r.Places[i].String() + ")" }
		open := func(f recorded.Finding) bool { return f.Answer == recorded.CannotTell && f.Event >= 0 }
		if i := slices.IndexFunc(r.Findings, open); i >= 0 && len(r.Broken) == 0 {
			run.Focus = r.Findings[i].Event
		}
		block = run
	}
	card.Blocks = []page.Block{block}
	cards := []page.Block{card, findingsCard(r)}
	if len(r.Affected) > 0 {
		cards = append(cards, affectedCard(r))
	}
	cards = append(cards, page.Card{Title: "What was covered", Blocks: []page.Block{pageFacts(checkCovered(r))}})
	return page.Page{Command: "check", Title: checkedFiles(r.Files), Badge: badge, Blocks: cards}.Write(w)
}

func findingsCard(r *recorded.Result) page.Card {
	var items page.Items
	tones := []page.Tone{page.Bad, page.Unsure, page.Good, page.Neutral}
	for i, answer := range []recorded.Answer{recorded.Broken, recorded.CannotTell, recorded.Holds, recorded.NotApplicable} {
		for _, f := range r.Findings {
			if f.Answer != answer {
				continue
			}
			item := page.Item{
				Badge: page.Badge{Tone: tones[i], Word: strings.ReplaceAll(string(answer), "-", " ")},
				Title: string(f.Invariant),
				Text:  fullStop(f.Why),
			}
			if f.Event >= 0 && f.Event < len(r.Places) {
				item.Text += " (" + r.Places[f.Event].String() + ")"
				item.Link = linkToEvent(checkedRunID, f.Event)
			}
			items = append(items, item)
		}
	}
	card := page.Card{Title: "Each invariant", Blocks: []page.Block{items}}
	flag := settlingFlag(r)
	if flag != "" {
		card.Blocks = append(card.Blocks, page.Paragraph(settlingAdvice+" "+flag))
	}
	return card
}
