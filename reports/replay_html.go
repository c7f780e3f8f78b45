package reports

import (
	"cmp"
	"slices"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// turningPoint is the event that a run opens on: its first violation, or else
// its first refusal, or else the end of its story.
func turningPoint(h *history.History, story []narrate.Line, broken []invariants.Violation) int {
	if len(broken) > 0 {
		return broken[0].Event
	}
	if i := slices.IndexFunc(h.Events, func(e history.Event) bool { return e.Kind == history.Refused }); i >= 0 {
		return i
	}
	if len(story) > 0 {
		return story[len(story)-1].Event
	}
	return 0
}

func hasEvents(h *history.History) bool { return h != nil && len(h.Events) > 0 }

func runOf(h *history.History, broken []invariants.Violation) page.Run {
	story := wholeStory(h, broken)
	return page.Run{History: h, Story: story, Broken: broken, Focus: turningPoint(h, story, broken)}
}

func viewer(h *history.History, broken []invariants.Violation) page.Block {
	if !hasEvents(h) {
		return page.Aside("There are no events to show.")
	}
	return runOf(h, broken)
}

// savedFirst lists a run's violations with that of its saved failure first, since that is what the run is about.
func savedFirst(r *sim.Replayed) []invariants.Violation {
	saved := r.Scenario.Failure
	i := slices.IndexFunc(r.Broken, func(v invariants.Violation) bool { return saved != nil && v.Invariant == saved.Invariant })
	if i < 0 {
		return r.Broken
	}
	return slices.Concat(r.Broken[i:i+1], r.Broken[:i], r.Broken[i+1:])
}

// runHeadline says in a few words, and then in a sentence, what one run showed.
func runHeadline(r *sim.Replayed) labelled {
	if len(r.Broken) > 0 {
		first := savedFirst(r)[0]
		return labelled{string(first.Invariant) + " is broken", first.Why}
	}
	says := labelled{"Holds in this run", replayAnswer(r)}
	if r.Verdict != sim.Holds {
		return labelled{"Cannot tell from this run", cmp.Or(says.Text, "Nothing broke, but too little happened to say more.")}
	}
	if says.Text == "" && hasEvents(r.History) {
		if i := turningPoint(r.History, nil, nil); r.History.Events[i].Kind == history.Refused {
			says.Text = narrate.Sentence(r.History, i)
		}
	}
	says.Text = cmp.Or(says.Text, fullStop("checked "+checkedText(r.Checked, countRun(r.History).commits)))
	return says
}

func replayPane(title string, r *sim.Replayed) pane {
	card := page.Card{Title: title, Lead: runHeadline(r).Text, Tone: standingTones[verdictStanding(r.Verdict)]}
	return pane{card, r.History, savedFirst(r)}
}

// runCard shows the one run of a replay or a script, and the command that plays it again.
func (s Searched) runCard(id string) page.Card {
	r := s.Replayed
	whole := replayPane(runHeadline(r).Label, r)
	card := whole.card
	if len(r.Broken) > 0 {
		if answer := replayAnswer(r); answer != "" {
			card.Blocks = append(card.Blocks, page.Paragraph(answer))
		}
	}
	block := viewer(r.History, whole.broken)
	if run, ok := block.(page.Run); ok {
		run.ID = id
		block = run
	}
	var others page.Items
	var index page.Index
	for _, v := range whole.broken[min(1, len(whole.broken)):] {
		link := page.Link{Tone: page.Bad, Text: string(v.Invariant) + " is broken too", To: id, Event: &v.Event}
		index = append(index, link)
		others = append(others, page.Item{Badge: brokenBadge, Title: string(v.Invariant), Text: v.Why, Link: linkToEvent(id, v.Event)})
	}
	if len(others) > 0 {
		card.Blocks = append(card.Blocks, index, block, page.Heading("Broken too"), others)
	} else {
		card.Blocks = append(card.Blocks, block)
	}
	if commands := s.replayCommands(&sim.Failure{Seed: r.Seed}); len(commands) > 0 {
		card.Blocks = append(card.Blocks, page.Heading("Replay it"), page.Code(commands))
	}
	return card
}

var brokenBadge = page.Badge{Tone: page.Bad, Word: verdictWord(sim.Broken)}

func linkToEvent(runID string, event int) *page.Link {
	return &page.Link{Text: "Show it on the timeline", To: runID, Event: &event}
}
