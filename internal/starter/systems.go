package starter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// For is the starter for a coordinator and a target, with the notes on what they
// cannot promise. Its errors name the flags of "simrun init".
func For(coordinator, target spec.System) (content []byte, notes []string, err error) {
	if coordinator == spec.Generic && target == spec.Generic {
		return Generic(), nil, nil
	}
	s, err := systems.Default(coordinator, target)
	if wrong, ok := errors.AsType[*spec.Error](err); ok {
		return nil, nil, fmt.Errorf("--%s: %s", strings.TrimSuffix(wrong.Key, ".system"), wrong.Cause)
	} else if err != nil {
		return nil, nil, err
	}
	notes = systems.Notes(&s)

	var b strings.Builder
	b.WriteString(
		"# The safest design that these systems allow, with their usual timings. Change what\n# differs in yours. Your editor can list the other keys.\n",
	)
	for _, note := range notes {
		b.WriteString("#\n" + comment(note))
	}
	fmt.Fprintf(
		&b,
		"version: 2\nabout: Workers take a lease (%s), make a slow call, and write the result (%s).\n\n",
		coordinator,
		target,
	)
	// The workload and the faults are the same for every system.
	head := generic[strings.Index(generic, "workers:"):strings.Index(generic, "contract:")]
	return []byte(b.String() + head + design(&s) + generic[strings.Index(generic, "\nwork:"):]), notes, nil
}

func design(s *spec.Scenario) string {
	var b strings.Builder
	line := func(key, remark string) {
		if remark != "" {
			key = fmt.Sprintf("%-27s # %s", key, remark)
		}
		b.WriteString(key + "\n")
	}
	c, t := &s.Coordinator, &s.Targets[0]
	system := func(list []systems.System, name spec.System) {
		found := list[slices.IndexFunc(list, func(s systems.System) bool { return s.Name == name })]
		line("  # "+strings.ToUpper(found.About[:1])+found.About[1:]+".", "")
		line("  system: "+string(name), found.Mark())
	}

	line("coordinator:", "")
	system(systems.Coordinators(), c.System)
	if tokens := systems.Tokens(c.System); len(tokens) > 1 {
		line("  token: "+string(c.Token), "or "+joined(tokens[1:]))
	}
	line("  failover: "+string(c.Failover), map[spec.Failover]string{
		spec.Durable: "lossy: its replacement forgets the latest grants", spec.Lossy: "durable: no grant is ever forgotten",
	}[c.Failover])
	line("  keys: "+string(c.Keys), "as-given: each alias is locked on its own")

	// What follows from another key is only shown, so that it goes on following.
	line("\nlease:\n  ttl: "+text.Duration(s.Lease.TTL), "")
	if s.Lease.RenewEvery == 0 {
		line("  # renew_every: 10s", "a heartbeat; without it the lease is fixed")
	} else {
		line("  # renew_every: "+text.Duration(s.Lease.RenewEvery), "the heartbeat, which follows the ttl; 0s is none")
	}
	if s.Lease.TrustClock {
		line("  # margin: "+text.Duration(s.Lease.Margin), "a holder steps down when its clock says that this much is left")
	}

	line("\ntarget:", "")
	system(systems.Targets(), t.System)
	line("  placement: "+string(t.Placement), map[spec.Placement]string{
		spec.Remote: "it cannot see the coordinator's state", spec.Colocated: "remote: it cannot see the coordinator's state",
	}[t.Placement])
	line("  checks: ["+joined(t.Checks)+"]", "what it verifies in the same step as the write")
	if t.ETag != "" {
		line("  etag: "+string(t.ETag), "unique: new with every write; content: a hash of the body")
	}
	return b.String()
}

func joined[T ~string](values []T) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = string(v)
	}
	return strings.Join(words, ", ")
}

// comment wraps a sentence in lines that start with #.
func comment(sentence string) (lines string) {
	const width = 84
	line := "#"
	for word := range strings.FieldsSeq(sentence) {
		if len(line)+1+len(word) > width {
			lines, line = lines+line+"\n", "#"
		}
		line += " " + word
	}
	return lines + line + "\n"
}
