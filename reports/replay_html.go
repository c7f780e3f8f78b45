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
	i := slices.IndexFunc(r.Broken, func(v invariants.Violation) bool {
		return saved != nil && v.Invariant == saved.Invariant
	})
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
	block := viewer(r.History, whole.broken)
	if run, ok := block.(page.Run); ok {
		run.ID = id
		block = run
	}
	card := whole.with(block)
	if len(whole.broken) > 1 {
		index, items := brokenToo(whole.broken[1:], id)
		card.Blocks = []page.Block{index, block, page.Heading("Broken too"), items}
	}
	if answer := replayAnswer(r); answer != "" && len(r.Broken) > 0 {
		card.Blocks = slices.Insert(card.Blocks, 0, page.Block(page.Paragraph(answer)))
	}
	if commands := s.replayCommands(&sim.Failure{Seed: r.Seed}); len(commands) > 0 {
		card.Blocks = append(card.Blocks, page.Heading("Replay it"), page.Code(commands))
	}
	return card
}

// brokenToo links to a run's further violations: in brief, to stand above its timeline, and in full.
func brokenToo(broken []invariants.Violation, runID string) (index page.Index, items page.Items) {
	for _, v := range broken {
		name := string(v.Invariant)
		index = append(index, page.Link{Tone: page.Bad, Text: name + " is broken too", To: runID, Event: &v.Event})
		items = append(items, page.Item{
			Badge: page.Badge{Tone: page.Bad, Word: verdictWord(sim.Broken)},
			Title: name,
			Text:  v.Why,
			Link:  linkToEvent(runID, v.Event),
		})
	}
	return index, items
}

func linkToEvent(runID string, event int) *page.Link {
	return &page.Link{Text: "Show it on the timeline", To: runID, Event: &event}
}
