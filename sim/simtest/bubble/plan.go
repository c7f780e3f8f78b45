package bubble

import (
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
)

// plan is what every run of a search has in common.
type plan struct {
	Config
	setup func(*World)

	travel, stagger scheduler.Question
	// kinds and faults have every fault that a story could name, listed or not.
	kinds  [scheduler.MaxLevers]faults.Kind
	faults kernel.Faults
	// These have the questions that are put before a call, about its request, and about its reply.
	beforeCall, onRequest, onReply []*scheduler.Question
}

// A fault at a call has that call's service in the place of the coordinator, and all the others in that of the target.
var aboutServices = strings.NewReplacer("the coordinator", story.ThatService, "the target", "the other services")

func newPlan(c Config, setup func(*World)) *plan {
	p := &plan{Config: c, setup: setup, travel: story.HowLong(*c.Latency)}
	scale := faults.Scale{
		Latency: min(max(faultplan.Typical(c.Latency), time.Millisecond), longest),
		Timeout: c.Timeout,
		Work:    c.TTL / 4,
		TTL:     c.TTL,
	}
	p.stagger = scheduler.Question{
		Form:  scheduler.Hold,
		Waits: []dist.Dist{dist.Uniform(0, 4*scale.Latency), dist.Uniform(0, min(c.TTL, c.Duration)/2)},
	}
	for _, k := range faults.Kinds() {
		if slices.Contains(possibleFaults, k.Fault) {
			p.addFault(adapt(k), scale)
		}
	}
	return p
}

func (p *plan) addFault(k faults.Kind, scale faults.Scale) {
	p.kinds[k.Fault] = k
	p.faults[k.Fault] = faultplan.Fault(&k, faultplan.Settings(p.Faults, k.Fault), scale, p.TTL)
	question := &p.faults[k.Fault].Question
	if k.OnWorker != nil {
		p.beforeCall = append(p.beforeCall, question)
	}
	if k.At(history.UserRequest, false) {
		p.onRequest = append(p.onRequest, question)
	}
	if k.At(history.UserRequest, true) || k.Fault == history.Failover {
		p.onReply = append(p.onReply, question)
	}
}

// adapt gives a fault the variants that it has at a call.
func adapt(k faults.Kind) faults.Kind {
	switch k.Fault {
	case history.Failover:
		k.Variants = []string{story.ThatService}
	case history.ClockSkew:
		// The first half of the variants skew a worker's own clock, and every process reads the bubble's.
		own, apply := len(k.Variants)/2, k.OnWorker
		k.Variants = k.Variants[own:]
		k.OnWorker = func(stage faults.Stage, a scheduler.Answer) {
			a.Variant += int32(own)
			apply(stage, a)
		}
	}
	k.Variants = slices.Clone(k.Variants)
	for i, variant := range k.Variants {
		k.Variants[i] = aboutServices.Replace(variant)
	}
	return k
}

// grace is how long the code has to stop, once it has been told to and the faults have healed.
func (p *plan) grace() time.Duration { return max(10*p.TTL, 3*p.Timeout, p.Duration) }

// nudge is a few microseconds to add to a wait, so that different processes do
// not wake at one instant, when Go would order them at random. It depends on
// names alone, so a story need not mention it.
func nudge(process, what string, nth uint32) time.Duration {
	h := fnv.New64a()
	h.Write([]byte(process + " " + what))
	return 1 + time.Duration(scheduler.Mix(h.Sum64(), uint64(nth))>>48)
}
