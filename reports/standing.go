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
	standsSkipped
)

// Prose has one name for each verdict. A gate judges expectations, which a scenario can pass by being broken.
var (
	verdictWords = [...]string{"holds", "broken", "cannot tell", "skipped"}
	gateWords    = [...]string{"passed", "failed", "cannot tell", "skipped"}
)

func verdictWord(v sim.Verdict) string { return verdictWords[verdictStanding(v)] }

func (s Searched) standing() standing {
	if s.skipped {
		return standsSkipped
	}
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
	var n [len(verdictWords)]int
	unsearched := 0
	for _, s := range all {
		if s.unsearched && !s.skipped {
			unsearched++
		} else {
			n[s.standing()]++
		}
	}
	words := verdictWords
	if isGate(all) {
		words = gateWords
	} else if n[standsPassed] != 1 {
		words[standsPassed] = "hold"
	}
	s := fmt.Sprintf("%d %s, %d %s", n[standsPassed], words[standsPassed], n[standsFailed], words[standsFailed])
	for _, rare := range []standing{standsUndecided, standsSkipped} {
		if n[rare] > 0 {
			s += fmt.Sprintf(", %d %s", n[rare], words[rare])
		}
	}
	if unsearched > 0 {
		s += ", " + text.Count(unsearched, "error")
	}
	return s
}

func (s Searched) needsAttention() bool {
	return s.standing() == standsFailed || s.standing() == standsUndecided
}

// worstStanding is how the scenarios stand together.
func worstStanding(all []Searched) standing {
	if len(all) == 0 {
		return standsUndecided
	}
	worst := standsPassed
	for _, s := range all {
		if worst != standsFailed && s.needsAttention() {
			worst = s.standing()
		}
	}
	return worst
}

func isGate(all []Searched) bool {
	return slices.ContainsFunc(all, func(s Searched) bool { return s.Result.Expectation != "" })
}
