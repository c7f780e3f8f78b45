package model

import (
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// faultVariant is one way in which a fault can strike a design.
type faultVariant struct {
	// words are those of a story.
	words  string
	strike func(s *striking, wait time.Duration)
}

// variantsOf is nil unless the design has more ways for a fault to strike than the fault's own, or fewer.
func (p *Plan) variantsOf(k *faults.Kind, settings spec.Fault) []faultVariant {
	switch k.Fault {
	case history.ClockSkew:
		return p.skewVariants(k, settings)
	case history.Failover:
		return p.restartVariants()
	case history.Partition:
		return p.memberVariants(k)
	}
	return nil
}

// ownVariant is one of those that a fault defines.
func ownVariant(k *faults.Kind, index int) faultVariant {
	onWorker := k.OnWorker
	return faultVariant{k.Variants[index], func(s *striking, wait time.Duration) {
		onWorker(s, scheduler.Answer{Yes: true, Variant: int32(index), Wait: wait})
	}}
}

func wordsOf(variants []faultVariant) (words []string) {
	for _, v := range variants {
		words = append(words, v.words)
	}
	return words
}
