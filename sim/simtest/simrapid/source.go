package simrapid

import (
	"math"
	"time"

	"pgregory.net/rapid"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// schedule gives the usual answer except at its labels. A label names no time
// and no other actor, so rapid can drop one surprise and keep the rest.
type schedule map[scheduler.Label]surprise

// surprise is an unusual answer, in numbers that fit any question.
type surprise struct{ variant, scale, quantile uint64 }

// quantiles is how many lengths of time each distribution offers.
const quantiles = 16

func (s schedule) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	if u, ok := s[at]; ok || q.Form == scheduler.Whether && q.Chance == scheduler.Chance(1) {
		return u.answer(q)
	}
	return q.UsualAnswer()
}

func (u surprise) answer(q *scheduler.Question) scheduler.Answer {
	a := scheduler.Answer{Yes: q.Form >= scheduler.Whether, Variant: int32(u.variant % uint64(max(len(q.Variants), 1)))}
	if len(q.Waits) > 0 {
		const part = math.MaxUint64/quantiles + 1
		a.Wait = q.Waits[u.scale%uint64(len(q.Waits))].At(u.quantile%quantiles*part + part/2).Round(time.Microsecond)
	}
	return a
}

// survey collects the labels at which a scenario's runs ask something, by kind.
type survey struct {
	run                    uint64
	asked                  uint64
	seen                   map[scheduler.Label]bool
	faults, choices, waits []scheduler.Label
}

// surveyRuns includes some with faults, since only those reach retries and rereads.
const surveyRuns = 6

func (s *survey) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	list := &s.choices
	switch {
	case q.Form == scheduler.Hold && len(q.Waits) == 0, q.Form == scheduler.Whether && q.Chance == 0:
		return q.UsualAnswer()
	case q.Form == scheduler.Strike:
		list = &s.faults
	case q.Form == scheduler.HowLong:
		list = &s.waits
	}
	if !s.seen[at] {
		s.seen[at] = true
		*list = append(*list, at)
	}
	s.asked++
	if n := scheduler.Mix(s.run, s.asked); s.run > 0 && n%32 == 0 {
		return surprise{n >> 8, n >> 24, n >> 40}.answer(q)
	}
	return schedule(nil).Choose(at, q)
}

// scripts is one draw, so that rapid logs the steps and not the numbers behind them.
func scripts(s spec.Scenario, o sim.Options) *rapid.Generator[[]spec.Step] {
	return rapid.Custom(func(t *rapid.T) []spec.Step {
		drive := func(source scheduler.Source) []spec.Step {
			driven, err := sim.Drive(s, source, o)
			if err != nil {
				t.Fatal(err)
			}
			return driven.Script
		}
		all := &survey{seen: map[scheduler.Label]bool{}}
		for all.run = range surveyRuns {
			drive(all)
		}
		plan := schedule{}
		for _, labels := range [][]scheduler.Label{all.faults, all.choices, all.waits} {
			for _, key := range rapid.SliceOf(rapid.Uint32()).Draw(t, "surprises") {
				// rapid favours small numbers, and the scramble spreads them over the run.
				if n := scheduler.Mix(uint64(key), 0); len(labels) > 0 {
					plan[labels[n%uint64(len(labels))]] = surprise{n >> 24, n >> 40, n >> 56}
				}
			}
		}
		return drive(plan)
	})
}
