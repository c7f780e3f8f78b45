package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// faultsOf lists the faults that were asked for or struck.
func faultsOf(r *sim.Result) []history.Fault {
	list := slices.AppendSeq(slices.Clone(r.Faults), maps.Keys(r.Coverage.Strikes))
	slices.Sort(list)
	return slices.Compact(list)
}

// strikeGrid counts each fault at each site. It always has the six boundaries,
// and any other site at which something struck.
type strikeGrid struct {
	sites  []history.Site
	faults []history.Fault
	counts map[history.Fault]map[history.Site]int64
}

func strikesOf(r *sim.Result) strikeGrid {
	g := strikeGrid{faults: faultsOf(r), counts: r.Coverage.Strikes}
	for s := history.AfterClaim; s.Boundary(); s++ {
		g.sites = append(g.sites, s)
	}
	for _, sites := range g.counts {
		g.sites = slices.AppendSeq(g.sites, maps.Keys(sites))
	}
	slices.Sort(g.sites)
	g.sites = slices.Compact(g.sites)
	return g
}

// rows is the part of the grid at messages, or else the rest, with a heading.
func (g strikeGrid) rows(messages bool) [][]string {
	rows := [][]string{{"at a boundary"}}
	if messages {
		rows[0][0] = "on a message"
	}
	sites := slices.DeleteFunc(slices.Clone(g.sites), func(s history.Site) bool { return s.Request() != messages })
	for _, s := range sites {
		rows[0] = append(rows[0], cmp.Or(s.String(), "elsewhere"))
	}
	for _, f := range g.faults {
		row := []string{f.String()}
		struck := false
		for _, s := range sites {
			cell := "-"
			if n := g.counts[f][s]; n > 0 {
				cell = text.Number(n)
				struck = true
			}
			row = append(row, cell)
		}
		if struck || len(g.counts[f]) == 0 && messages == (f <= history.ResponseLoss) {
			rows = append(rows, row)
		}
	}
	if len(rows) == 1 {
		return nil
	}
	return rows
}

// sightGroup is one family of things that a search can reach.
type sightGroup struct {
	label  string
	sights []spec.Sight
}

// sightGroups has none for programs, whose states and refusals are their own.
func sightGroups(r *sim.Result) []sightGroup {
	if len(r.Scenario.Programs) > 0 {
		return nil
	}
	groups := []sightGroup{{label: "states"}, {label: "refusals"}, {label: "outcomes"}, {label: "races"}}
	for _, s := range spec.Sight("").Values() {
		_, reason := fence.ParseReason(string(s))
		group := 3
		switch {
		case new(history.State).UnmarshalText([]byte(s)) == nil:
			group = 0
		case reason:
			group = 1
		case new(history.Outcome).UnmarshalText([]byte(s)) == nil:
			group = 2
		}
		groups[group].sights = append(groups[group].sights, s)
	}
	return groups
}

// reached says which states, refusals and outcomes a search saw.
func reached(r *sim.Result, counts bool) []labelled {
	var list []labelled
	for i, g := range sightGroups(r) {
		var seen, unseen []string
		for _, s := range g.sights {
			switch n := r.Coverage.Seen[s]; {
			case n == 0:
				unseen = append(unseen, string(s))
			case counts:
				seen = append(seen, string(s)+" "+text.Number(n))
			default:
				seen = append(seen, string(s))
			}
		}
		says := cmp.Or(strings.Join(seen, ", "), "none")
		switch {
		case counts:
		case i > 1:
			continue
		case i == 0 && len(unseen) == 0:
			says = "all " + text.Number(len(seen)) + " reached"
		case i == 0 && len(unseen) < len(seen):
			says = "all reached but " + text.And(unseen)
		}
		list = append(list, labelled{g.label, says})
	}
	return list
}

// metricRows has a heading, a row for each metric and a column for each slice.
func metricRows(parts []stats.Slice) [][]string {
	if len(parts) == 0 {
		return nil
	}
	rows := [][]string{{"class / workflow"}, {"tasks"}}
	for i := range parts {
		s := &parts[i]
		rows[0] = append(rows[0], cmp.Or(s.Class, "default")+" / "+cmp.Or(s.Workflow, "default"))
		rows[1] = append(rows[1], text.Number(s.Tasks))
		for j, m := range s.Metrics() {
			if i == 0 {
				rows = append(rows, []string{strings.ReplaceAll(m.Name, "_", " ")})
			}
			rows[j+2] = append(rows[j+2], metricText(m))
		}
	}
	return rows
}

func metricText(m stats.Metric) string {
	about := func(s float64) string { return text.About(time.Duration(min(s, 9e9)*1000) * time.Millisecond) }
	switch {
	case !m.Measured:
		return "-"
	case m.Unit == stats.Share:
		return text.Percent(m.Value)
	case m.Unit == stats.Seconds:
		return "mean " + about(m.Value) + ", max " + about(m.Max)
	}
	return text.Number(int64(m.Value))
}
