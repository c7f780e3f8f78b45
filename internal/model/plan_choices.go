package model

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

const (
	siteCount = int(history.InQueue) + 1
	// budgetTasks is how many tasks share one default budget of each fault.
	budgetTasks = 12
	// lastFaultOfVersion1 ends the faults that "all" stands for in a file of that version.
	lastFaultOfVersion1 = history.Stall
)

// questions are those that are the same wherever they are asked.
type questions struct {
	travel, work, skip, stop, sweep scheduler.Question
	// stagger delays the start of an attempt, when the worker holds nothing. Only a
	// story or an exhaustive search answers hold, since a random wait under a grant
	// would make leases lapse that the scenario's own timings never do.
	stagger, hold scheduler.Question
}

// placement has a bit for each fault that may strike at each site, and on the reply to it.
type placement [siteCount][2]uint32

func (p *placement) at(site history.Site, reply bool) uint32 { return p[site][way(reply)] }

func (p *placement) allow(f history.Fault, site history.Site, reply bool) {
	p[site][way(reply)] |= 1 << f
}

func way(reply bool) int {
	if reply {
		return 1
	}
	return 0
}

// strikes is where and how often each fault can strike.
type strikes struct {
	kinds  [scheduler.MaxLevers]faults.Kind
	faults kernel.Faults
	levers []scheduler.Lever
	// variants has those of each fault, where the design has others than the fault's own.
	variants [scheduler.MaxLevers][]faultVariant
	// listed is where the scenario lets a seed put each fault, aimed where an aimed run may, and possible where a story can.
	listed, aimed, possible placement
	// asked has the questions of the possible faults, in the order in which they are put.
	asked [siteCount][2][]*scheduler.Question
}

// scale gives the lengths of time on which the scenario's races play out.
func (p *Plan) scale() faults.Scale {
	s := &p.Scenario
	// Faults need a size even where messages take no time, but one in proportion to the design.
	leastLatency := min(time.Millisecond, max(s.Network.Timeout/1000, 1))
	scale := faults.Scale{
		Latency: max(faultplan.Typical(&s.Network.Latency), leastLatency),
		Timeout: s.Network.Timeout,
		Work:    times(faultplan.Typical(&s.Work.Duration), time.Duration(s.Work.Batch)),
	}
	if s.Contract == spec.Leased {
		scale.TTL = scheduler.Add(s.Lease.TTL, s.Lease.ReapEvery)
	}
	return scale
}

func (p *Plan) planQuestions() {
	s := &p.Scenario
	scale := p.scale()
	p.ask = questions{
		travel: story.HowLong(s.Network.Latency),
		work:   story.HowLong(s.Work.Duration),
		sweep:  story.HowLong(dist.Uniform(0, s.Lease.ReapEvery)),
		skip:   scheduler.Question{Form: scheduler.Whether, Chance: scheduler.Chance(s.Work.SkipWrite)},
		stop: scheduler.Question{
			Form:   scheduler.Whether,
			Chance: scheduler.Chance(s.Cancel.Rate),
			Waits:  []dist.Dist{dist.Uniform(0, story.Usual(&s.Work.Duration))},
		},
		stagger: scheduler.Question{
			Form:  scheduler.Hold,
			Waits: []dist.Dist{dist.Uniform(0, times(scale.Latency, 4)), dist.Uniform(0, times(scale.Work, 2))},
		},
		hold: scheduler.Question{Form: scheduler.Hold},
	}
}

func (p *Plan) features() faults.Features {
	f := faults.Features{Aliases: len(p.Setup.Keys) > len(p.Setup.Resources) && p.Scenario.Workers > 0}
	for _, r := range p.roles {
		f.Coordinator = f.Coordinator || r.claims
		if r.tasks > 0 {
			f.Senders++
		}
	}
	f.Leases = f.Coordinator && p.Scenario.Contract == spec.Leased
	return f
}

// longestWait is what a fault must be able to outlast: a lease and, if it is a partition, all of a worker's attempts.
func (p *Plan) longestWait(f history.Fault) time.Duration {
	s := &p.Scenario
	longest := p.onSlowClock(p.takeover)
	if overlap := p.Scenario.Promises.MaxOverlap; overlap != nil { // or no fault would last long enough to test it
		longest = scheduler.Add(longest, *overlap)
	}
	if f == history.Partition {
		longest = max(longest, repeated(scheduler.Add(s.Network.Timeout, s.Retry.Backoff), s.Retry.Attempts))
	}
	return longest
}

func (p *Plan) planFaults() {
	s := &p.Scenario
	scale := p.scale()
	features := p.features()
	p.Lacks = map[history.Fault]string{}
	for _, k := range faults.Kinds() {
		settings := faultplan.Settings(s.Faults, k.Fault)
		fault := faultplan.Fault(&k, settings, scale, p.longestWait(k.Fault))
		if settings.Budget == nil {
			fault.Budget *= int32(max(s.Workers*s.Tasks/budgetTasks, 1))
		}
		lack := k.Needs(features)
		if k.Fault == history.Failover {
			fault.Question.Variants = p.failoverVariants(lack == "")
			if fault.Question.Variants != nil {
				lack = ""
			}
		}
		if variants := p.variantsOf(&k, settings); variants != nil {
			p.strikes.variants[k.Fault] = variants
			fault.Question.Variants = wordsOf(variants)
		}
		if len(settings.Calls) > 0 && p.parts.Setup == nil && p.parts.Worker == nil {
			lack = "Go code of your own to make its calls"
		}
		p.strikes.kinds[k.Fault] = k
		p.strikes.faults[k.Fault] = fault

		listed := p.lists(k.Fault, settings, lack == "")
		if lack == "" {
			p.placeFault(&k, settings, listed)
			lack = p.whyHarmless(k.Fault, settings)
		}
		if listed {
			p.Faults = append(p.Faults, k.Fault)
		}
		if listed && lack != "" {
			p.Lacks[k.Fault] = lack
		}
	}
	slices.Sort(p.Faults)
}

// lists reports whether the scenario asks for a fault, by its name or with "all".
func (p *Plan) lists(f history.Fault, settings spec.Fault, applies bool) bool {
	s := &p.Scenario
	if !s.AllFaults {
		return settings.Name != 0
	}
	// Under "all", a budget or a rate of zero is the way to leave one out.
	if settings.Budget != nil && *settings.Budget == 0 || settings.Rate != nil && *settings.Rate == 0 {
		return false
	}
	return settings.Name != 0 || applies && (f <= lastFaultOfVersion1 || s.Version >= 2)
}

// whyHarmless says what a fault lacks if it can strike, but could then change nothing. Otherwise it is "".
func (p *Plan) whyHarmless(f history.Fault, settings spec.Fault) string {
	s := &p.Scenario
	features := p.features()
	switch {
	case faultplan.SizedToNothing(settings):
		return "a size above zero"
	case f == history.ClockSkew && !p.parts.Any():
		return p.whySkewIsUnfelt(settings)
	case f != history.Alias || p.parts.Any():
		return ""
	case s.Contract == spec.Partitioned && s.Coordinator.Keys == spec.AsGiven && features.Senders < 2:
		return "a second worker with tasks, for a router to send an alias to; give the scenario two resources or more"
	case s.Contract != spec.Partitioned && !features.Coordinator && settings.Name != 0:
		return "something that goes by a resource's name, as a coordinator or a router does"
	}
	return ""
}

func (p *Plan) placeFault(k *faults.Kind, settings spec.Fault, listed bool) {
	st := &p.strikes
	only := settings.At
	if len(settings.Calls) > 0 {
		only = []history.Site{history.UserRequest, history.BeforeCall}
	}
	openings := 0
	for site := history.AfterClaim; int(site) < siteCount; site++ {
		for _, reply := range []bool{false, true} {
			beforeReply := k.Fault == history.Failover && reply && story.FailsBeforeReply(site)
			inQueue := story.StrikesInQueue(k.Fault, site) && !reply && p.Scenario.Client.OnLapseInQueue != ""
			beforeClaim := story.StrikesBeforeClaim(k.Fault, site) && !reply && p.skewsClaimants()
			if !k.At(site, reply) && !beforeReply && !inQueue && !beforeClaim {
				continue
			}
			st.possible.allow(k.Fault, site, reply)
			st.asked[site][way(reply)] = append(st.asked[site][way(reply)], &st.faults[k.Fault].Question)
			if !listed || len(only) > 0 && !slices.Contains(only, site) {
				continue
			}
			st.aimed.allow(k.Fault, site, reply)
			if beforeReply {
				continue
			}
			st.listed.allow(k.Fault, site, reply)
			if site != history.BeforeCall || p.parts.Setup != nil {
				openings++
			}
		}
	}
	if !listed || st.faults[k.Fault].Budget == 0 {
		return
	}
	// A task passes about half of the sites that there are. Where tasks are few,
	// the rate rises, so that most runs still meet a fault.
	openings = p.taskCount() * (openings + 1) / 2
	chance := max(scheduler.Chance(k.Rate), scheduler.Chance(0.5)/uint64(max(openings, 1)))
	st.levers = append(st.levers, faultplan.Lever(k.Fault, settings, openings, chance))
}

// NewSeeded returns a source of random choices for the plan.
func (p *Plan) NewSeeded() *scheduler.Seeded {
	const waitsInTask = 9
	return scheduler.NewSeeded(len(p.Setup.Actors), waitsInTask*p.Scenario.Tasks, p.strikes.levers)
}

// Armed has a bit for each fault that a search of the plan can inject.
func (p *Plan) Armed() (armed uint32) {
	for _, lever := range p.strikes.levers {
		if lever.Chance > 0 {
			armed |= 1 << lever.ID
		}
	}
	return armed
}

// Allows reports whether the scenario's own search could inject a story's step.
func (p *Plan) Allows(s story.Step) bool {
	return !s.IsFault() || p.strikes.aimed.at(s.Site, s.Reply)&(1<<s.Verb.Fault()) != 0
}
