package model

import (
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

const (
	siteCount  = int(history.BeforeCall) + 1
	faultCount = int(history.Stall) + 1
	// defaultBudget is how often a fault may strike in a seeded run, for every
	// budgetTasks tasks. A finite budget is what lets every run heal.
	defaultBudget, budgetTasks = 4, 12
)

// questions are those that are the same wherever they are asked.
type questions struct {
	travel, work, skip, stop, sweep scheduler.Question
	// stagger delays the start of an attempt, when the worker holds nothing. Only a
	// story or an exhaustive search answers hold, since a random wait under a grant
	// would make leases lapse that the scenario's own timings never do.
	stagger, hold scheduler.Question
}

// strikes is where and how often each fault can strike.
type strikes struct {
	kinds  []faults.Kind
	ask    [faultCount]scheduler.Question
	budget [faultCount]int32
	levers []scheduler.Lever
	// calls names the user's calls that a fault is confined to, if it is.
	calls [faultCount][]string
	// listed has a bit for each fault that the scenario allows at a site, or on the
	// reply to it, and possible one for each that a story could put there.
	listed, possible [siteCount][2]uint32
}

// scale gives the lengths of time on which the scenario's races play out.
func (p *Plan) scale() faults.Scale {
	const ninthDecile = math.MaxUint64 / 10 * 9
	s := &p.Scenario
	// Faults need a size even where messages take no time, but one in proportion to the design.
	leastLatency := min(time.Millisecond, max(s.Network.Timeout/1000, 1))
	scale := faults.Scale{
		Latency: max(s.Network.Latency.At(ninthDecile), leastLatency), Timeout: s.Network.Timeout,
		Work: times(s.Work.Duration.At(ninthDecile), time.Duration(s.Work.Batch)),
	}
	if s.Contract == spec.Leased {
		scale.TTL = scheduler.Add(s.Lease.TTL, s.Lease.ReapEvery)
	}
	return scale
}

func (p *Plan) planQuestions() {
	s, scale := &p.Scenario, p.scale()
	p.ask = questions{
		travel:  story.HowLong(s.Network.Latency),
		work:    story.HowLong(s.Work.Duration),
		sweep:   story.HowLong(dist.Uniform(0, s.Lease.ReapEvery)),
		skip:    scheduler.Question{Form: scheduler.Whether, Chance: scheduler.Chance(s.Work.SkipWrite)},
		stop:    scheduler.Question{Form: scheduler.Whether, Chance: scheduler.Chance(s.Cancel.Rate), Waits: []dist.Dist{dist.Uniform(0, p.typicalWork())}},
		stagger: scheduler.Question{Form: scheduler.Hold, Waits: []dist.Dist{dist.Uniform(0, times(scale.Latency, 4)), dist.Uniform(0, times(scale.Work, 2))}},
		hold:    scheduler.Question{Form: scheduler.Hold},
	}
}

func (p *Plan) typicalWork() time.Duration { return story.Usual(&p.Scenario.Work.Duration) }

func (p *Plan) features() faults.Features {
	s := &p.Scenario
	f := faults.Features{Aliases: len(p.Setup.Keys) > len(p.resources)}
	for _, r := range p.roles {
		f.Coordinator, f.Leases = f.Coordinator || r.claims, f.Leases || r.claims && s.Contract == spec.Leased
		if r.tasks > 0 {
			f.Senders++
		}
	}
	return f
}

func (p *Plan) planFaults() {
	s, st := &p.Scenario, &p.strikes
	scale, features := p.scale(), p.features()
	st.kinds, p.Lacks = faults.Kinds(), map[history.Fault]string{}
	for _, k := range st.kinds {
		tuning := spec.Fault{}
		if i := slices.IndexFunc(s.Faults, func(f spec.Fault) bool { return f.Name == k.Fault }); i >= 0 {
			tuning = s.Faults[i]
		}
		ask := scheduler.Question{Form: scheduler.Strike, Lever: uint8(k.Fault), Variants: k.Variants}
		if tuning.Size != nil {
			ask.Waits = []dist.Dist{*tuning.Size}
		} else if k.Sizes != nil {
			ask.Waits = k.Sizes(scale)
		}
		lack := k.Needs(features)
		if k.Fault == history.Failover {
			if ask.Variants = p.failoverVariants(lack == ""); ask.Variants != nil {
				lack = ""
			}
		}
		st.ask[k.Fault], st.calls[k.Fault] = ask, tuning.Calls

		if len(tuning.Calls) > 0 {
			tuning.At = []history.Site{history.UserRequest, history.BeforeCall}
			if p.parts.Setup == nil && p.parts.Worker == nil {
				lack = "Go code of your own to make its calls"
			}
		}
		// Under "all", a budget or a rate of zero is the way to leave one out.
		off := s.AllFaults && (tuning.Budget != nil && *tuning.Budget == 0 || tuning.Rate != nil && *tuning.Rate == 0)
		listed := (tuning.Name != 0 || s.AllFaults && lack == "") && !off
		if listed {
			p.Faults = append(p.Faults, k.Fault)
		}
		if listed && lack != "" {
			p.Lacks[k.Fault] = lack
		}
		if lack == "" {
			p.placeFault(&k, &tuning, listed)
		}
	}
	slices.Sort(p.Faults)
}

func (p *Plan) placeFault(k *faults.Kind, tuning *spec.Fault, listed bool) {
	st, tasks := &p.strikes, p.Scenario.Workers*p.Scenario.Tasks
	openings := 0
	for site := history.AfterClaim; int(site) < siteCount; site++ {
		for way, reply := range []bool{false, true} {
			if !k.At(site, reply) {
				continue
			}
			st.possible[site][way] |= 1 << k.Fault
			if listed && (len(tuning.At) == 0 || slices.Contains(tuning.At, site)) {
				st.listed[site][way] |= 1 << k.Fault
				if site != history.BeforeCall || p.parts.Setup != nil {
					openings++
				}
			}
		}
	}
	st.budget[k.Fault] = int32(defaultBudget * max(tasks/budgetTasks, 1))
	if tuning.Budget != nil {
		st.budget[k.Fault] = int32(*tuning.Budget)
	}
	if !listed || st.budget[k.Fault] == 0 {
		return
	}
	// A task passes about half of the sites that there are. Where tasks are few,
	// the rate rises, so that most runs still meet a fault.
	lever := scheduler.Lever{ID: uint8(k.Fault), Openings: tasks * (openings + 1) / 2}
	lever.Chance = max(scheduler.Chance(k.Rate), scheduler.Chance(0.5)/uint64(max(lever.Openings, 1)))
	if tuning.Rate != nil {
		lever.Chance, lever.Fixed = scheduler.Chance(*tuning.Rate), true
	}
	st.levers = append(st.levers, lever)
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
	f := s.Verb.Fault()
	return f == 0 || p.strikes.listed[s.Site][way(s.Reply)]&(1<<f) != 0
}

func way(reply bool) int {
	if reply {
		return 1
	}
	return 0
}
