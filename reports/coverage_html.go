package reports

import (
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/sim"
)

func (s Searched) coverageBlocks() []page.Block {
	r := s.Result
	tiles := page.Tiles{{Label: "runs", Text: text.Number(r.Runs)}}
	if r.Search == sim.Exhaustive && !byReplay(r) {
		tiles[0] = page.Fact{Label: "states", Text: text.Number(r.States)}
	}
	var strikes int64
	for _, f := range faultsOf(r) {
		strikes += r.Coverage.Struck(f)
	}
	tiles = append(tiles,
		page.Fact{Label: "events", Text: text.Number(r.Events)},
		page.Fact{Label: "commits attempted", Text: text.Number(r.Coverage.Commits)},
		page.Fact{Label: "faults struck", Text: text.Number(strikes)})
	if r.Coverage.Commits > 0 {
		tiles = append(tiles, page.Fact{Label: "invariants checked", Text: text.Number(len(r.Checked))})
	}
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
				"Measured under this search's faults, so they compare designs and do not predict production. " +
					"A dash had nothing to measure.",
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
