package systems

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/spec"
)

// Notes says, a sentence or two each, why a valid scenario's named systems cannot
// fence, where it does other than it seems to ask, and what their models take for
// granted. Notes explain a verdict and never decide one.
func Notes(s *spec.Scenario) []string {
	var notes []string
	for _, note := range slices.Concat(flaws(s), surprises(s), conditions(s)) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// flaws says why the systems cannot fence.
func flaws(s *spec.Scenario) (notes []string) {
	for i := range s.Targets {
		notes = append(notes, targetFlaws(s, &s.Targets[i])...)
	}
	c := find(coordinators, s.Coordinator.System)
	token := c.token(s.Coordinator.Token)
	if token.flaw != "" {
		notes = append(notes, fmt.Sprintf("The token cannot fence: %s.", token.flaw))
	}
	lossy := c.lossy != "" && s.Coordinator.Failover == spec.Lossy
	if lossy && s.Coordinator.Nodes > 1 && s.Coordinator.RestartDelay < s.Lease.TTL {
		notes = append(notes, "Two grants can be live at once: a node that restarts forgets its keys, "+
			"and restart_delay lets it back before they would have expired.")
	}
	if lossy && s.Coordinator.Nodes <= 1 {
		repeats := ""
		if token.source != spec.NoToken {
			repeats = ", and its token is then issued again"
		}
		notes = append(notes, fmt.Sprintf("Two grants can be live at once: %s%s.", c.lossy, repeats))
	}
	return notes
}

func targetFlaws(s *spec.Scenario, t *spec.Target) (notes []string) {
	store := find(targets, t.System)
	if note := unfenced(s, t); note != "" {
		notes = append(notes, note)
	}
	if t.Replicas > 1 && store.Name != spec.Generic {
		notes = append(notes, "Each Region of a global table checks conditions on its own copy, "+
			"and the last writer wins, so no check there can fence.")
	}
	if t.Guard == spec.Subquery {
		notes = append(notes, "Under Read Committed the subquery sees the lease table as it was when the statement began, "+
			"so it cannot fence a write that waits.")
	}
	if !t.Has(spec.CheckVersion) {
		return notes
	}
	switch store.etag(t.ETag) {
	case spec.WeakETag:
		notes = append(notes, "If-Match never matches a weak tag, so every conditional write is refused.")
	case spec.ContentETag:
		notes = append(notes, fmt.Sprintf("A tag of %s is a hash of the content, "+
			"so the version check passes whenever the content has come back.", store.Name))
	}
	return notes
}

// unfenced says why a target checks no token, or "" if it does or could.
func unfenced(s *spec.Scenario, t *spec.Target) string {
	checksToken := t.Has(spec.CheckGeneration) || t.Has(spec.CheckHighestToken) || t.Has(spec.CheckOwner)
	if !grants(s) || checksToken || t.Fence == spec.OwnFence {
		return ""
	}
	check := spec.CheckHighestToken
	if t.Placement == spec.Colocated {
		check = spec.CheckGeneration
	}
	why := whyNot(s, t, check)
	if why == "" {
		return ""
	}
	left := "Nothing stops a stale holder's write."
	if t.Has(spec.CheckVersion) {
		left = "The version check stops a stale holder only once the record has changed."
	}
	if why == find(targets, t.System).noOrder {
		return fmt.Sprintf("The %s target does not fence by itself: %s. %s Clients can fence it, if each new holder first "+
			"writes its token under a precondition, and stops if it reads a higher one; the model's workers do not.",
			t.System, why, left)
	}
	if s.Version >= 2 && find(targets, t.System).noOrder == "" && t.Placement == spec.Remote {
		left += " With fence: own, the target needs no token."
	}
	return fmt.Sprintf("The %s coordinator cannot fence the %s target: %s. %s", s.Coordinator.System, t.System, why, left)
}

// surprises says where a scenario does other than it seems to ask.
func surprises(s *spec.Scenario) (notes []string) {
	if s.Cancel.Release == spec.AtOnce && s.Cancel.Rate == 0 && s.Script == nil {
		notes = append(notes, "cancel.release has no effect, since cancel.rate is 0.")
	}
	if s.Contract != spec.Leased {
		return notes
	}
	c := find(coordinators, s.Coordinator.System)
	every := s.Lease.RenewEvery
	if most := c.traits.MaxRenewEvery; most != 0 && every > most {
		notes = append(notes, fmt.Sprintf("A renew_every of %s becomes %s: the client of %s pings at least that often.",
			text.Duration(every), text.Duration(most), c.Name))
		every = most
	}
	if every >= s.Lease.TTL {
		notes = append(notes, "The lease lapses before its first renewal, since renew_every is not below ttl.")
	}
	for _, asked := range leases(s) {
		if got := c.ttlFor(asked.TTL); got != asked.TTL {
			notes = append(notes, fmt.Sprintf("A ttl of %s becomes %s: in %s %s.",
				text.Duration(asked.TTL), text.Duration(got), c.Name, c.limits))
		}
	}
	return notes
}

// conditions says what the models take for granted, which a real deployment must see to.
func conditions(s *spec.Scenario) (notes []string) {
	if c := find(coordinators, s.Coordinator.System); c.conditions != nil {
		notes = c.conditions(s)
	}
	for i := range s.Targets {
		if store := find(targets, s.Targets[i].System); store.conditions != nil {
			notes = append(notes, store.conditions(s, &s.Targets[i])...)
		}
	}
	return notes
}

func anyTargetHas(s *spec.Scenario, check spec.Check) bool {
	return slices.ContainsFunc(s.Targets, func(t spec.Target) bool { return t.Has(check) })
}

func checksTokens(s *spec.Scenario) bool {
	return anyTargetHas(s, spec.CheckGeneration) || anyTargetHas(s, spec.CheckHighestToken)
}
