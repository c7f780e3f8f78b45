package reports

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
)

// standing is how a scenario counts in a total: by its expectation in a gate,
// and otherwise by its verdict.
type standing int

const (
	standsPassed standing = iota
	standsFailed
	standsUndecided
)

func (s Searched) standing() standing {
	switch s.Result.Expectation {
	case "":
		return verdictStanding(s.Result.Verdict)
	case sim.Met:
		return standsPassed
	case sim.Unmet:
		return standsFailed
	}
	return standsUndecided
}

func verdictStanding(v sim.Verdict) standing {
	switch v {
	case sim.Holds:
		return standsPassed
	case sim.Broken:
		return standsFailed
	}
	return standsUndecided
}

// tally is the last line of a report on several scenarios.
func tally(all []Searched) string {
	var n [3]int
	unsearched := 0
	for _, s := range all {
		if s.unsearched {
			unsearched++
		} else {
			n[s.standing()]++
		}
	}
	format := "%d held, %d broken"
	undecided := "inconclusive"
	if isGate(all) {
		format = "%d passed, %d failed"
		undecided = "undecided"
	}
	s := fmt.Sprintf(format, n[standsPassed], n[standsFailed])
	if n[standsUndecided] > 0 {
		s += fmt.Sprintf(", %d %s", n[standsUndecided], undecided)
	}
	if unsearched > 0 {
		s += ", " + text.Count(unsearched, "error")
	}
	return s
}

// worstStanding is how the scenarios stand together.
func worstStanding(all []Searched) standing {
	if len(all) == 0 {
		return standsUndecided
	}
	worst := standsPassed
	for _, s := range all {
		if worst != standsFailed && s.standing() != standsPassed {
			worst = s.standing()
		}
	}
	return worst
}

func isGate(all []Searched) bool {
	return slices.ContainsFunc(all, func(s Searched) bool { return s.Result.Expectation != "" })
}
