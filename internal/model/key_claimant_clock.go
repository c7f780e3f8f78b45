package model

import (
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// skewsClaimants reports whether clock-skew also strikes before a claim. It must where a claimant's own clock decides
// that another's lease has run out, since every boundary comes after the grant. Version 1 keeps its runs.
func (p *Plan) skewsClaimants() bool {
	s := &p.Scenario
	judges := s.Lease.JudgedBy == spec.JudgedByClaimant || p.traits.ChallengerTimes
	return judges && s.Version >= 2 && p.parts.Worker == nil
}

func installClaimantSkew(plan *Plan) {
	if !plan.skewsClaimants() {
		return
	}
	attempt := plan.program[stepAttempt]
	plan.program[stepAttempt] = func(w *World, p *worker) step {
		next := attempt(w, p)
		canStrike := w.explorer == nil && w.sites.at(history.AtStart, false)&w.Armed&(1<<history.ClockSkew) != 0
		if canStrike && w.strikeWorker(p, history.AtStart, max(p.visits[history.AtStart], 1)-1, next) {
			return blocked
		}
		return next
	}
}
