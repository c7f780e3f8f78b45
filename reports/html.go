package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/sim"
)

// HTML writes one self-contained page about a search, a gate or a replay.
func HTML(w io.Writer, all []Searched) error {
	if len(all) == 1 && !isGate(all) {
		return all[0].page().Write(w)
	}
	return pageOfMany(toldApart(all)).Write(w)
}

func (s Searched) page() page.Page {
	p := page.Page{Command: "run", Badge: s.badge(), Title: s.name(), About: s.Result.Scenario.About}
	if s.isReplay() {
		p.Title = replayName(s.Replayed)
		p.Command = "replay"
	} else if len(s.Result.Broken) > 1 {
		var index page.Index
		for i, f := range s.Result.Broken {
			index = append(index, page.Link{Tone: page.Bad, Text: string(f.Invariant), To: failureID(onlyScenarioID, i)})
		}
		p.Blocks = []page.Block{index}
	}
	p.Blocks = append(p.Blocks, s.blocks(onlyScenarioID)...)
	return p
}

const onlyScenarioID = "scenario"

func failureID(scenarioID string, i int) string { return fmt.Sprintf("%s-failure-%d", scenarioID, i+1) }

// pageOfMany has an index, and a fold for each scenario. What needs attention comes first, so that the page opens on it.
func pageOfMany(all []Searched) page.Page {
	worst := worstStanding(all)
	p := page.Page{Command: "run", Title: tally(all)}
	p.Badge = page.Badge{Tone: standingTones[worst], Word: verdictWords[worst]}
	if isGate(all) {
		p.Command = "gate"
		p.Badge.Word = gateWords[worst]
	}
	var index page.Index
	for _, standing := range []standing{standsFailed, standsUndecided, standsSkipped, standsPassed} {
		for i, s := range all {
			if s.standing() != standing {
				continue
			}
			fold := page.Fold{Badge: s.badge(), Title: s.name(), Gist: s.gist(), ID: fmt.Sprintf("scenario-%d", i+1)}
			fold.Open = len(index) == 0 && standing != standsPassed || len(all) == 1
			if about := s.Result.Scenario.About; about != "" {
				fold.Blocks = []page.Block{page.Aside(about)}
			}
			fold.Blocks = append(fold.Blocks, s.blocks(fold.ID)...)
			p.Blocks = append(p.Blocks, fold)
			index = append(index, page.Link{Tone: fold.Badge.Tone, Text: fold.Title, To: fold.ID})
		}
	}
	if len(all) > 1 {
		p.Blocks = slices.Insert(p.Blocks, 0, page.Block(index))
	}
	return p
}

var standingTones = [...]page.Tone{
	standsPassed:    page.Good,
	standsFailed:    page.Bad,
	standsUndecided: page.Unsure,
	standsSkipped:   page.Neutral,
}

func (s Searched) badge() page.Badge {
	return page.Badge{Tone: standingTones[s.standing()], Word: s.word()}
}

// blocks tells all about a scenario. The IDs of its parts begin with id.
func (s Searched) blocks(id string) (blocks []page.Block) {
	r := s.Result
	if len(s.surprises()) > 0 {
		// The failure itself says more, and must stay in sight.
		var reasons []string
		for _, reason := range r.Reasons {
			reasons = append(reasons, fullStop(reason))
		}
		if len(reasons) > 0 {
			blocks = append(blocks, page.Aside(strings.Join(reasons, " ")))
		}
	} else if len(r.Reasons) > 0 {
		card := page.Card{Tone: standingTones[s.standing()], Lead: fullStop(r.Reasons[0])}
		for _, reason := range r.Reasons[1:] {
			card.Blocks = append(card.Blocks, page.Paragraph(fullStop(reason)))
		}
		blocks = append(blocks, card)
	}
	if s.Before != nil && s.Replayed != nil {
		before := replayPane("Before: "+cmp.Or(s.Source, replayName(s.Before)), s.Before)
		after := replayPane("After: "+cmp.Or(s.Design, replayName(s.Replayed)), s.Replayed)
		blocks = append(blocks, pair(before, after))
	}
	if s.Replayed != nil && (s.isReplay() || len(r.Broken) == 0) {
		blocks = append(blocks, s.runCard(id+"-run"))
	}
	if s.isReplay() || s.unsearched {
		return append(blocks, page.Card{Title: "What was covered", Blocks: []page.Block{pageFacts(s.covered())}})
	}
	for _, expected := range []bool{false, true} {
		for i := range r.Broken {
			if f := &r.Broken[i]; s.expected(f) == expected {
				blocks = append(blocks, s.failureBlocks(f, failureID(id, i))...)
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

func (s Searched) failureBlocks(f *sim.Failure, id string) []page.Block {
	title := string(f.Invariant) + " is broken"
	if s.expected(f) {
		title += ", as expected"
	}
	blocks := []page.Block{
		page.Card{
			ID:     id,
			Title:  title,
			Lead:   f.Why,
			Tone:   page.Bad,
			Blocks: []page.Block{viewer(f.History, violationOf(f))},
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
		before := page.Card{Title: "Before", Lead: f.Why, Tone: page.Bad}
		after := page.Card{Title: "After: " + best.Change, Lead: fullStop(best.StoppedBy), Tone: page.Good}
		blocks = append(blocks, pair(pane{before, f.History, violationOf(f)}, pane{after, best.History, nil}))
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
