package histfile

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Setup is the JSON form of a [history.Setup].
type Setup struct {
	Actors      []actorInfo    `json:"actors"`
	Resources   []resourceInfo `json:"resources"`
	Keys        []string       `json:"keys"`
	Targets     []targetInfo   `json:"targets"`
	Texts       []string       `json:"texts,omitempty"`
	RetryBudget int            `json:"retry_budget,omitempty"`
	MaxHold     Seconds        `json:"max_hold,omitempty"`
	SharedJobs  bool           `json:"shared_jobs,omitempty"`
}

type actorInfo struct {
	Name     string       `json:"name"`
	Role     history.Role `json:"role"`
	Workflow string       `json:"workflow,omitempty"`
	Release  string       `json:"release,omitempty"`
	Steps    int          `json:"steps,omitempty"`
	Tokens   bool         `json:"tokens,omitempty"`
	Versions bool         `json:"versions,omitempty"`
	Effects  bool         `json:"effects,omitempty"`
}

type resourceInfo struct {
	Name         string        `json:"name"`
	Class        string        `json:"class,omitempty"`
	Labels       []string      `json:"labels,omitempty"`
	Value        int64         `json:"value,omitempty"`
	Version      fence.Version `json:"version,omitempty"`
	Generation   fence.Token   `json:"generation,omitempty"`
	HighestToken fence.Token   `json:"highest_token,omitempty"`
	Min          *int64        `json:"min,omitempty"`
	Max          *int64        `json:"max,omitempty"`
}

type targetInfo struct {
	Name       string            `json:"name"`
	Actor      string            `json:"actor"`
	Remote     bool              `json:"remote,omitempty"`
	Fenced     bool              `json:"fenced,omitempty"`
	OwnFence   bool              `json:"own_fence,omitempty"`
	KeepsOwner bool              `json:"keeps_owner,omitempty"`
	Replicated bool              `json:"replicated,omitempty"`
	Codes      map[string]string `json:"codes,omitempty"`
}

func encodeSetup(s *history.Setup, n *names) *Setup {
	out := &Setup{Keys: n.keys, Texts: s.Texts, RetryBudget: s.RetryBudget, MaxHold: Seconds(s.MaxHold)}
	out.SharedJobs = s.SharedJobs
	for i, a := range s.Actors {
		out.Actors = append(out.Actors, actorInfo{
			Name: n.actors[i], Role: a.Role, Workflow: a.Workflow, Release: a.Release,
			Steps: a.Steps, Tokens: a.Tokens, Versions: a.Versions, Effects: a.Effects,
		})
	}
	for i, r := range s.Resources {
		info := resourceInfo{
			Name: n.resources[i], Class: r.Class, Labels: r.Labels,
			Value: r.Value, Version: r.Version, Generation: r.Generation, HighestToken: r.HighestToken,
		}
		if r.HasMin {
			info.Min = &r.Min
		}
		if r.HasMax {
			info.Max = &r.Max
		}
		out.Resources = append(out.Resources, info)
	}
	for i, t := range s.Targets {
		info := targetInfo{
			Name:       n.targets[i],
			Actor:      n.actors[t.Actor],
			Remote:     t.Remote,
			Fenced:     t.Fenced,
			OwnFence:   t.OwnFence,
			KeepsOwner: t.KeepsOwner,
			Replicated: t.Replicated,
			Codes:      map[string]string{},
		}
		for refusal, code := range t.Codes {
			info.Codes[refusal.String()] = code
		}
		out.Targets = append(out.Targets, info)
	}
	return out
}

func (s *Setup) decode() (history.Setup, error) {
	out := history.Setup{Keys: s.Keys, Texts: s.Texts, RetryBudget: s.RetryBudget, MaxHold: time.Duration(s.MaxHold)}
	out.SharedJobs = s.SharedJobs
	switch {
	case len(s.Actors) == 0 || len(s.Resources) == 0 || len(s.Targets) == 0 || len(s.Keys) < len(s.Resources):
		return out, fmt.Errorf(
			"the setup needs an actor, a resource, a target, and a key for each resource; a history from a real system needs no setup",
		)
	case len(s.Targets) > MaxTargets:
		return out, errTooManyTargets
	}
	for _, a := range s.Actors {
		if a.Steps < 0 || a.Steps > MaxTargets {
			return out, fmt.Errorf("actor %q has %d steps; the limit is %d", a.Name, a.Steps, MaxTargets)
		}
		out.Actors = append(out.Actors, history.ActorInfo{
			Name: a.Name, Role: a.Role, Workflow: a.Workflow, Release: a.Release,
			Steps: a.Steps, Tokens: a.Tokens, Versions: a.Versions, Effects: a.Effects,
		})
	}
	for _, r := range s.Resources {
		info := history.ResourceInfo{
			Name: r.Name, Class: r.Class, Labels: r.Labels,
			Value: r.Value, Version: r.Version, Generation: r.Generation, HighestToken: r.HighestToken,
		}
		Resource{Min: r.Min, Max: r.Max}.Bound(&info)
		out.Resources = append(out.Resources, info)
	}
	for _, t := range s.Targets {
		actor := slices.IndexFunc(s.Actors, func(a actorInfo) bool { return a.Name == t.Actor })
		if actor < 0 {
			return out, fmt.Errorf("target %q names the actor %q, which the setup does not list", t.Name, t.Actor)
		}
		info := history.TargetInfo{
			Name:       t.Name,
			Actor:      history.Actor(actor),
			Remote:     t.Remote,
			Fenced:     t.Fenced,
			OwnFence:   t.OwnFence,
			KeepsOwner: t.KeepsOwner,
			Replicated: t.Replicated,
		}
		for reasons, code := range t.Codes {
			refusal, err := parseReasons(reasons)
			if err != nil {
				return out, fmt.Errorf("the codes of target %q have a key that is not a reason for a refusal", t.Name)
			}
			if info.Codes == nil {
				info.Codes = map[fence.Refusal]string{}
			}
			info.Codes[refusal] = code
		}
		out.Targets = append(out.Targets, info)
	}
	return out, nil
}

// Bound gives info the resource's minimum and maximum, where it has them.
func (r Resource) Bound(info *history.ResourceInfo) {
	if r.Min != nil {
		info.Min = *r.Min
		info.HasMin = true
	}
	if r.Max != nil {
		info.Max = *r.Max
		info.HasMax = true
	}
}
