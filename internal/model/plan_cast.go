package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func (p *Plan) planResources() {
	var aliasNames [][]string
	for _, entry := range p.Scenario.Resources {
		class := cmp.Or(entry.Class, "all")
		var labels []string
		shared := resourcePlan{pick: scheduler.Question{Form: scheduler.Which}}
		shared.operations, shared.pick.Variants, labels = p.operations(&entry)
		for _, r := range entry.Expand() {
			info := history.ResourceInfo{
				Name: r.Name, Class: class, Labels: labels, Value: r.Value,
				Version: fence.Version(r.Version), Generation: fence.Token(r.Generation), HighestToken: fence.Token(r.HighestToken),
			}
			if labels != nil {
				info.Value = 0
			}
			if r.Min != nil {
				info.Min, info.HasMin = *r.Min, true
			}
			if r.Max != nil {
				info.Max, info.HasMax = *r.Max, true
			}
			p.resourceOf = append(p.resourceOf, fence.Resource(len(p.resources)))
			p.resources, aliasNames = append(p.resources, shared), append(aliasNames, r.Aliases)
			p.Setup.Resources, p.Setup.Keys = append(p.Setup.Resources, info), append(p.Setup.Keys, r.Name)
		}
	}
	for r, names := range aliasNames {
		for _, name := range names {
			p.Setup.Keys, p.resourceOf = append(p.Setup.Keys, name), append(p.resourceOf, fence.Resource(r))
			p.resources[r].aliases.add(fence.Key(len(p.Setup.Keys)-1), name)
		}
	}
}

func (a *aliases) add(key fence.Key, name string) {
	a.keys = append(a.keys, key)
	a.ask = scheduler.Question{Form: scheduler.Strike, Lever: uint8(history.Alias), Variants: append(a.ask.Variants, name)}
}

// operations parses what a task may do to a resource, which Validate has checked.
func (p *Plan) operations(r *spec.Resource) (ops []operation, names, labels []string) {
	if p.contract.merge {
		for field := range history.Fields {
			ops, names = append(ops, operation{edit, int64(field)}), append(names, "edit field "+strconv.Itoa(field+1))
		}
		return ops, names, nil
	}
	if r.Text != "" {
		labels = []string{r.Text}
	}
	for _, op := range r.Operations {
		verb, operand, _ := strings.Cut(string(op), " ")
		o := operation{mode: set}
		if verb == "add" {
			o.mode = add
		}
		if labels == nil {
			o.operand, _ = strconv.ParseInt(operand, 10, 64)
		} else if o.operand = int64(slices.Index(labels, operand)); o.operand < 0 {
			o.operand, labels = int64(len(labels)), append(labels, operand)
		}
		ops, names = append(ops, o), append(names, string(op))
	}
	return ops, names, labels
}

func (p *Plan) planWorkers() {
	s := &p.Scenario
	groupOf := map[string]int{}
	for i, g := range s.Groups {
		for _, name := range g.Workers {
			groupOf[name] = i + 1
		}
	}
	groups, pools := append([]spec.Group{{}}, s.Groups...), p.pools()
	for i := range s.Workers * s.TasksAtOnce {
		process, slot := i/s.TasksAtOnce, i%s.TasksAtOnce
		class := groupOf[story.WorkerName(process, 1)]
		g := &groups[class]
		contract := cmp.Or(g.Contract, s.Contract)
		r := role{
			tasks: int32((s.Tasks - slot + s.TasksAtOnce - 1) / s.TasksAtOnce), process: int32(process), class: int32(class),
			ttl: cmp.Or(g.TTL, s.Lease.TTL), claims: contract == spec.Leased || contract == spec.Lock, bypass: g.BypassAdapter,
			omits: g.Precondition == spec.Omitted, garbles: g.Precondition == spec.Garbled, pool: &pools[i%len(pools)],
		}
		if contract == spec.Lock {
			r.ttl = fence.Forever
		}
		if p.contract.partition {
			r.class = int32(i)
		}
		if len(r.pool.resources) == 0 {
			r.tasks = 0
		}
		p.roles = append(p.roles, r)
		p.Setup.Actors = append(p.Setup.Actors, history.ActorInfo{
			Name: story.WorkerName(i, s.TasksAtOnce), Role: history.Worker,
			Workflow: cmp.Or(g.Workflow, s.Workflow.Name), Release: cmp.Or(g.Release, s.Release),
			Steps: len(s.Targets), Tokens: r.claims, Versions: p.versioned(), Effects: s.Effects.Send != spec.NoEffects,
		})
	}
}

// versioned reports whether writes carry an expected version. Appends and
// proposals are meant to be made against any version.
func (p *Plan) versioned() bool {
	return !p.contract.merge && !slices.ContainsFunc(p.Scenario.Targets, func(t spec.Target) bool {
		return t.AppendOnly && !t.Has(spec.CheckVersion)
	})
}

// pools gives one pool for everybody, or under partitioning one for each worker.
// There a router that goes by the name as given sends an alias to the next worker.
func (p *Plan) pools() []pool {
	pools := make([]pool, 1)
	if p.contract.partition {
		pools = make([]pool, p.Scenario.Workers*p.Scenario.TasksAtOnce)
	}
	for r, info := range p.Setup.Resources {
		own := &pools[r%len(pools)]
		own.resources = append(own.resources, fence.Resource(r))
		own.pick = scheduler.Question{Form: scheduler.Which, Variants: append(own.pick.Variants, info.Name)}
	}
	if p.contract.partition && p.contract.asGiven {
		owners := min(len(pools), len(p.resources))
		for r := range p.resources {
			for _, key := range p.resources[r].aliases.keys {
				pools[(r%len(pools)+1)%owners].strays.add(key, p.Setup.Keys[key])
			}
		}
	}
	return pools
}

func (p *Plan) planServers() {
	p.coordinator = p.addActor("coordinator", history.Coordinator)
	for _, t := range p.Scenario.Targets {
		checks := fence.Checks{
			Version: t.Has(spec.CheckVersion), Generation: t.Has(spec.CheckGeneration), HighestToken: t.Has(spec.CheckHighestToken),
			FencedReads: t.FencedReads, RequireVersion: t.RequirePrecondition && p.versioned(),
		}
		p.targets = append(p.targets, targetPlan{
			Target: t, checks: checks, atomic: t.Guard == spec.Atomic, adapter: t.Guard == spec.Adapter,
			gap: story.HowLong(t.Gap), lag: story.HowLong(t.ReplicationLag),
		})
		p.Setup.Targets = append(p.Setup.Targets, history.TargetInfo{
			Name: t.Name, Actor: p.addActor(t.Name, history.Target), Remote: t.Placement == spec.Remote,
			Fenced: checks.Generation || checks.HighestToken, Replicated: t.Replicas > 1,
		})
	}
	if p.Scenario.Effects.Send != spec.NoEffects {
		p.outside = p.addActor("outside", history.Service)
	}
}

func (p *Plan) addActor(name string, role history.Role) history.Actor {
	p.Setup.Actors = append(p.Setup.Actors, history.ActorInfo{Name: name, Role: role})
	return history.Actor(len(p.Setup.Actors) - 1)
}
