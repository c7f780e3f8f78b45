package design

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// CanBecome implements [search.Editable].
func (d *Subject) CanBecome(s *spec.Scenario) bool { return systems.Allows(&d.info.Scenario, s) }

// Changes implements [search.Editable]. It knows nothing of which change repairs what: each is tried.
func (d *Subject) Changes(s *spec.Scenario) (all []search.Change) {
	for i := range s.Targets {
		for _, check := range spec.Check("").Values() {
			// Outside a table of jobs, owner would pass only by promising less than generation does.
			if !s.Targets[i].Has(check) && (check != spec.CheckOwner || s.Jobs == spec.SharedJobs) {
				all = append(all, addCheck(s, i, check))
			}
		}
		if t := &s.Targets[i]; t.Placement == spec.Remote && t.Fence != spec.OwnFence {
			all = append(all, fenceItself(s, i))
		}
	}
	for _, c := range choicesOf(s) {
		if c.applies && c.isRisky(s) && (!c.repairNeedsGroups || len(s.Groups) > 0) {
			// Another contract is another design, with defaults of its own, and is best searched as a file of its own.
			alone := c.key == "contract"
			all = append(
				all,
				search.Change{Key: c.key, Phrase: "set " + c.key + ": " + c.safe, Apply: c.makeSafe, Alone: alone},
			)
		}
	}
	if s.Contract == spec.Leased {
		longer := min(s.Lease.TTL, scheduler.Never/4) * 4
		all = append(all, search.Change{
			Key:    "lease.ttl",
			Phrase: "lengthen lease.ttl to " + text.Duration(longer) + keptTimings(s),
			Apply:  func(s *spec.Scenario) { s.Lease.TTL = longer },
		})
	}
	promised := s.Promises
	if s.Contract == spec.Leased && (promised.MaxVacancy != nil || promised.MaxIdle != nil || promised.MaxOrphan != nil) {
		shorter := *cmp.Or(promised.MaxVacancy, promised.MaxIdle, promised.MaxOrphan) / 2
		if shorter < s.Lease.TTL && shorter > s.Lease.RenewEvery+s.Lease.Margin {
			all = append(all, search.Change{
				Key:    "lease.ttl",
				Phrase: "shorten lease.ttl to " + text.Duration(shorter),
				Apply:  func(s *spec.Scenario) { s.Lease.TTL = shorter },
			})
		}
	}
	if c := &s.Coordinator; c.Nodes > 1 && c.Failover == spec.Lossy && c.RestartDelay < s.Lease.TTL {
		all = append(all, search.Change{
			Key:    "coordinator.restart_delay",
			Phrase: "set coordinator.restart_delay: " + text.Duration(s.Lease.TTL),
			Apply:  func(s *spec.Scenario) { s.Coordinator.RestartDelay = s.Lease.TTL },
		})
	}
	for _, token := range systems.Tokens(s.Coordinator.System) {
		if token != s.Coordinator.Token && token != spec.NoToken {
			all = append(all, search.Change{
				Key:    "coordinator.token",
				Phrase: "set coordinator.token: " + string(token),
				Apply:  func(s *spec.Scenario) { s.Coordinator.Token = token },
			})
		}
	}
	return all
}

func addCheck(s *spec.Scenario, target int, check spec.Check) search.Change {
	phrase := fmt.Sprintf("add %s to %s.checks", check, targetKey(s, target))
	if check == spec.CheckHighestToken {
		phrase += ", with fenced reads"
	}
	return search.Change{Key: phrase, Phrase: phrase, Apply: func(s *spec.Scenario) {
		t := &s.Targets[target]
		t.Checks = append(t.Checks, check)
		t.FencedReads = t.FencedReads || check == spec.CheckHighestToken
	}}
}

// fenceItself gives a target a fence of its own, in the place of any check of the coordinator's token.
func fenceItself(s *spec.Scenario, target int) search.Change {
	key := targetKey(s, target) + ".fence"
	phrase := "set " + key + ": own"
	if s.Targets[target].Has(spec.CheckHighestToken) {
		phrase += " in place of highest-token"
	}
	if s.Version < 2 {
		phrase += ", with version: 2"
	}
	return search.Change{Key: key, Phrase: phrase, Apply: func(s *spec.Scenario) {
		s.Version = 2
		t := &s.Targets[target]
		t.Fence = spec.OwnFence
		t.Checks = slices.DeleteFunc(t.Checks, func(c spec.Check) bool { return c == spec.CheckHighestToken })
		t.FencedReads = false
	}}
}

func targetKey(s *spec.Scenario, i int) string {
	if len(s.Targets) == 1 {
		return "target"
	}
	return fmt.Sprintf("targets[%d]", i)
}

// keptTimings names the keys that a longer lease leaves as they are, where an edit to the file would make them follow.
func keptTimings(s *spec.Scenario) string {
	followed := s.Clone()
	followed.Lease.TTL = min(s.Lease.TTL, scheduler.Never/4) * 4
	systems.Follow(&followed, nil, systems.LeaseTTL)
	var kept []string
	if followed.Lease.RenewEvery != s.Lease.RenewEvery {
		kept = append(kept, "renew_every: "+text.Duration(s.Lease.RenewEvery))
	}
	if followed.Lease.Margin != s.Lease.Margin {
		kept = append(kept, "margin: "+text.Duration(s.Lease.Margin))
	}
	if kept == nil {
		return ""
	}
	return ", stating " + strings.Join(kept, " and ")
}
