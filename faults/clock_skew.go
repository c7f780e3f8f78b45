package faults

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
)

// skews are the ways in which a clock goes wrong. A jump leaves it offset for good.
var skews = []struct {
	words string
	jump  time.Duration // the direction of a jump, or zero for a spell at rate
	rate  int64
}{
	{words: "jumps ahead by", jump: 1},
	{words: "jumps back by", jump: -1},
	{words: "runs twice as fast for", rate: 2 * scheduler.TrueRate},
	{words: "runs at half speed for", rate: scheduler.TrueRate / 2},
	{words: "runs 10% fast for", rate: scheduler.TrueRate * 11 / 10},
	{words: "runs 10% slow for", rate: scheduler.TrueRate * 9 / 10},
	{words: "freezes for"},
}

// clockSkew makes the clock of a worker, or of the coordinator, disagree with the others.
var clockSkew = Kind{
	Fault:    history.ClockSkew,
	Sentence: "with {worker} {site}, {variant} {time}",
	Variants: func() (variants []string) {
		for _, whose := range []string{"its clock ", "the coordinator's clock "} {
			for _, s := range skews {
				variants = append(variants, whose+s.words)
			}
		}
		return variants
	}(),
	Rate:  0.02,
	At:    atBoundary,
	Sizes: func(s Scale) []dist.Dist { return s.outage()[2:] },
	Needs: needsNothing,
	OnWorker: func(s Stage, a scheduler.Answer) {
		skew := skews[int(a.Variant)%len(skews)]
		coordinator := int(a.Variant) >= len(skews)
		if skew.jump != 0 {
			s.Jump(coordinator, skew.jump*a.Wait)
		} else {
			s.Drift(coordinator, skew.rate, a.Wait)
		}
	},
}
