package reports

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// HTML writes one self-contained page about a search, a gate or a replay.
func HTML(w io.Writer, all []Searched) error {
	if len(all) == 1 && !isGate(all) {
		s := all[0]
		p := page.Page{
			Command: "run",
			Badge:   s.badge(),
			Title:   s.name(),
			About:   s.Result.Scenario.About,
			Blocks:  s.blocks(),
		}
		if len(s.Result.Broken) > 1 && !s.isReplay() {
			p.About = strings.TrimSpace(fullStop(p.About) + " It " + s.gist() + ".")
		}
		if s.isReplay() {
			p.Title = replayName(s.Replayed)
			p.Command = "replay"
		}
		return p.Write(w)
	}
	p := page.Page{Command: "run", Title: tally(all)}
	words := [...]string{standsPassed: "holds", standsFailed: "broken", standsUndecided: "inconclusive"}
	if isGate(all) {
		p.Command = "gate"
		words = [...]string{"passed", "failed", "undecided"}
	}
	worst := worstStanding(all)
	p.Badge = page.Badge{Tone: standingTones[worst], Word: words[worst]}
	var attention []string
	// What needs attention comes first, so that the page opens on it.
	for _, standing := range []standing{standsFailed, standsUndecided, standsPassed} {
		for _, s := range all {
			if s.standing() == standing {
				if standing != standsPassed {
					attention = append(attention, s.name()+" ("+s.word()+")")
				}
				open := len(p.Blocks) == 0 && standing != standsPassed || len(all) == 1
				blocks := s.blocks()
				if about := s.Result.Scenario.About; about != "" {
					blocks = slices.Insert(blocks, 0, page.Block(page.Aside(about)))
				}
				p.Blocks = append(
					p.Blocks,
					page.Fold{Badge: s.badge(), Title: s.name(), Gist: s.gist(), Open: open, Blocks: blocks},
				)
			}
		}
	}
	if len(attention) > 1 {
		p.About = "To look at: " + text.Shorten(strings.Join(attention, ", "), 300)
	}
	return p.Write(w)
}

var standingTones = [...]page.Tone{standsPassed: page.Good, standsFailed: page.Bad, standsUndecided: page.Unsure}

func (s Searched) badge() page.Badge {
	return page.Badge{Tone: standingTones[s.standing()], Word: s.word()}
}

func (s Searched) blocks() (blocks []page.Block) {
	r := s.Result
	if len(s.surprises()) > 0 {
		// The failure itself says more, and must stay in sight.
		for _, reason := range r.Reasons {
			blocks = append(blocks, page.Paragraph(fullStop(reason)))
		}
	} else if len(r.Reasons) > 0 {
		card := page.Card{Tone: standingTones[s.standing()], Lead: fullStop(r.Reasons[0])}
		for _, reason := range r.Reasons[1:] {
			card.Blocks = append(card.Blocks, page.Paragraph(fullStop(reason)))
		}
		blocks = append(blocks, card)
	}
	if s.Before != nil && s.Replayed != nil {
		after := runCard("After: "+cmp.Or(s.Design, replayName(s.Replayed)), s.Replayed, true)
		blocks = append(
			blocks,
			page.Columns{runCard("Before: "+cmp.Or(s.Source, replayName(s.Before)), s.Before, true), after},
		)
	}
	if s.Replayed != nil && (s.isReplay() || len(r.Broken) == 0) {
		blocks = append(blocks, runCard("", s.Replayed, false))
	}
	if s.isReplay() || s.unsearched {
		return append(blocks, page.Card{Title: "What was covered", Blocks: []page.Block{pageFacts(s.covered())}})
	}
	for _, expected := range []bool{false, true} {
		for i := range r.Broken {
			if f := &r.Broken[i]; s.expected(f) == expected {
				blocks = append(blocks, s.failureBlocks(f)...)
			}
		}
	}
	return append(blocks, s.coverageBlocks()...)
}

func pageFacts(list []labelled) (facts page.Facts) {
	for _, l := range list {
		facts = append(facts, page.Fact(l))
	}
	return facts
}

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

func viewer(h *history.History, broken []invariants.Violation, brief bool) page.Block {
	if h == nil || len(h.Events) == 0 {
		return page.Aside("There are no events to show.")
	}
	story := wholeStory(h, broken)
	return page.Run{History: h, Story: story, Broken: broken, Focus: turningPoint(h, story, broken), Brief: brief}
}

// runHeadline says in a few words, and then in a sentence, what one run showed.
func runHeadline(r *sim.Replayed) labelled {
	answer := replayAnswer(r)
	switch {
	case len(r.Broken) > 0:
		return labelled{string(r.Broken[0].Invariant) + " is broken", r.Broken[0].Why}
	case answer != "":
		return labelled{"No invariant broke in this run", answer}
	case r.History != nil:
		if i := turningPoint(r.History, nil, nil); i < len(r.History.Events) &&
			r.History.Events[i].Kind == history.Refused {
			return labelled{"No invariant broke in this run", narrate.Sentence(r.History, i)}
		}
	}
	return labelled{"No invariant broke in this run", fullStop("checked " + checkedText(r.Checked))}
}

func runCard(title string, r *sim.Replayed, brief bool) page.Card {
	says := runHeadline(r)
	if title == "" {
		title = says.Label
	}
	card := page.Card{Title: title, Lead: says.Text, Tone: standingTones[verdictStanding(r.Verdict)]}
	if len(r.Broken) > 0 && !brief {
		if answer := replayAnswer(r); answer != "" {
			card.Blocks = append(card.Blocks, page.Paragraph(answer))
		}
		for _, v := range r.Broken[1:] {
			card.Blocks = append(card.Blocks, page.Paragraph(string(v.Invariant)+" is broken too: "+v.Why))
		}
	}
	card.Blocks = append(card.Blocks, viewer(r.History, r.Broken, brief))
	return card
}

func (s Searched) failureBlocks(f *sim.Failure) []page.Block {
	title := string(f.Invariant) + " is broken"
	if s.expected(f) {
		title += ", as expected"
	}
	blocks := []page.Block{
		page.Card{
			Title:  title,
			Lead:   f.Why,
			Tone:   page.Bad,
			Blocks: []page.Block{viewer(f.History, violationOf(f), false)},
		},
	}

	cause := page.Card{Title: "The steps that cause it"}
	var steps page.Code
	for _, step := range f.Story.Script {
		steps = append(steps, string(step))
	}
	cause.Blocks = []page.Block{steps}
	if len(steps) == 0 {
		cause.Blocks = []page.Block{page.Paragraph("None: it takes no fault and no unusual timing.")}
	}
	if often := frequency(s.Result, f); often != "" {
		cause.Blocks = append(cause.Blocks, page.Aside(often))
	}
	if commands := s.replayCommands(f); len(commands) > 0 {
		cause.Blocks = append(cause.Blocks, page.Heading("Replay it"), page.Code(commands))
	}
	remedies := rankedRemedies(f)
	if len(remedies) == 0 {
		return append(blocks, cause)
	}
	blocks = append(blocks, page.Columns{cause, remedyCard(remedies)})
	if best := remedies[0]; best.Effect == sim.Repairs && best.History != nil {
		blocks = append(blocks, page.Columns{
			page.Card{
				Title:  "Before",
				Lead:   f.Why,
				Tone:   page.Bad,
				Blocks: []page.Block{viewer(f.History, violationOf(f), true)},
			},
			page.Card{
				Title:  "After: " + best.Change,
				Lead:   fullStop(best.StoppedBy),
				Tone:   page.Good,
				Blocks: []page.Block{viewer(best.History, nil, true)},
			},
		})
	}
	return blocks
}

func remedyCard(remedies []sim.Remedy) page.Card {
	var items page.Items
	for i := range remedies {
		r := &remedies[i]
		says := remedyText(r)
		item := page.Item{Badge: page.Badge{Word: says.Label}, Title: r.Change}
		if r.Effect != sim.NoEffect {
			item.Text = says.Text
			item.Badge.Tone = page.Unsure
		}
		if r.Effect == sim.Repairs {
			item.Badge.Tone = page.Good
		}
		items = append(items, item)
	}
	return page.Card{Title: "What would have stopped it", Blocks: []page.Block{items}}
}

func (s Searched) coverageBlocks() []page.Block {
	r := s.Result
	tiles := page.Tiles{{Label: "runs", Text: text.Number(r.Runs)}}
	if r.Search == sim.Exhaustive {
		tiles[0] = page.Fact{Label: "states", Text: text.Number(r.States)}
	}
	var strikes int64
	for _, f := range faultsOf(r) {
		strikes += r.Coverage.Struck(f)
	}
	tiles = append(tiles,
		page.Fact{Label: "events", Text: text.Number(r.Events)},
		page.Fact{Label: "commits attempted", Text: text.Number(r.Coverage.Commits)},
		page.Fact{Label: "faults struck", Text: text.Number(strikes)},
		page.Fact{Label: "invariants checked", Text: text.Number(len(r.Checked))})
	card := page.Card{Title: "What was covered", Blocks: []page.Block{tiles, pageFacts(s.covered())}}

	if grid := strikesOf(r); len(grid.faults) > 0 {
		card.Blocks = append(card.Blocks, page.Heading("Where each fault struck"))
		for _, messages := range []bool{false, true} {
			if rows := grid.rows(messages); rows != nil {
				card.Blocks = append(card.Blocks, heatTable(rows))
			}
		}
	}
	card.Blocks = append(card.Blocks, page.Heading("What was reached"))
	for _, g := range sightGroups(r) {
		chips := page.Chips{Label: g.label}
		for _, sight := range g.sights {
			if n := r.Coverage.Seen[sight]; n > 0 {
				chips.Reached = append(chips.Reached, page.Fact{Label: string(sight), Text: text.Number(n)})
			} else {
				chips.Missed = append(chips.Missed, string(sight))
			}
		}
		card.Blocks = append(card.Blocks, chips)
	}
	blocks := []page.Block{card}
	if rows := metricRows(r.Metrics); rows != nil {
		blocks = append(blocks, page.Card{Title: "Metrics by resource class and workflow", Blocks: []page.Block{
			page.Aside(
				"Measured under this search's faults, so they compare designs and do not predict production. A dash had nothing to measure.",
			),
			page.TableOf(rows),
		}})
	}
	return blocks
}

// heatTable shades each count by its number of digits.
func heatTable(rows [][]string) page.Table {
	table := page.TableOf(rows)
	for _, row := range table.Rows {
		for i := range row[1:] {
			if cell := &row[i+1]; cell.Text != "-" {
				cell.Heat = min(len(cell.Text), 4)
			}
		}
	}
	return table
}
