package reports

import (
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
)

const noRepair = "No change that was tried repairs it, alone or with one or two others."

// effects has the words for each effect, best first.
var effects = []struct {
	effect sim.Effect
	words  string
}{
	{sim.Repairs, "repairs it"},
	{sim.BreaksAnother, "breaks something else"},
	{sim.StopsWork, "stops the work"},
	{sim.MovesRace, "only moves the race"},
}

// rankOf puts an effect that has no words last.
func rankOf(effect sim.Effect) int {
	for i, e := range effects {
		if e.effect == effect {
			return i
		}
	}
	return len(effects)
}

// remedyText gives a change's effect in a word or two, and the evidence for it.
func remedyText(r *sim.Remedy) labelled {
	words := "no effect"
	if rank := rankOf(r.Effect); rank < len(effects) {
		words = effects[rank].words
	}
	return labelled{words, strings.Join(remedyEvidence(r), " ")}
}

func remedyEvidence(r *sim.Remedy) (sentences []string) {
	seed := ""
	if r.Seed != "" {
		seed = " (seed " + r.Seed + ")"
	}
	switch r.Effect {
	case sim.Repairs:
		if r.StoppedBy != "" {
			sentences = append(sentences, fullStop(r.StoppedBy))
		}
		return append(
			sentences,
			"A fresh search of "+text.Count(r.Runs, "run")+", and aimed ones, breaks neither this nor anything new.",
		)
	case sim.BreaksAnother:
		return []string{
			"This story passes, but a fresh search breaks " + string(r.Breaks) + ", which held before" + seed + ".",
		}
	case sim.StopsWork:
		return []string{"Nothing breaks, but under half as many tasks commit as before."}
	case sim.MovesRace:
		return []string{"This story passes, but a fresh search breaks it another way" + seed + "."}
	}
	return []string{"The story still fails."}
}

// rankedRemedies puts the repairs first.
func rankedRemedies(f *sim.Failure) []sim.Remedy {
	return slices.SortedStableFunc(
		slices.Values(f.Remedies),
		func(a, b sim.Remedy) int { return rankOf(a.Effect) - rankOf(b.Effect) },
	)
}
