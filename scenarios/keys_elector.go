package scenarios

import (
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/sim/spec"
)

// The settings of client-go's leader election are other names for keys of a lease. They are read, and never written.

// electorTime is the codec of one of them. It does nothing, since they make sense only together.
var electorTime = codec[spec.Lease]{
	schema: duration.schema,
	read:   func(*reader, *node, string, *spec.Lease) error { return nil },
	write:  func(*writer, *spec.Lease, *spec.Lease) *node { return nil },
}

// withElectorNames makes the codec of a lease read those settings.
func withElectorNames(plain codec[spec.Lease]) codec[spec.Lease] {
	c := plain
	c.read = func(r *reader, n *node, path string, into *spec.Lease) error {
		if err := plain.read(r, n, path, into); err != nil {
			return err
		}
		return readElector(r, n, path, into)
	}
	return c
}

func readElector(r *reader, n *node, path string, into *spec.Lease) error {
	lasts := 15 * time.Second
	deadline := 10 * time.Second
	period := 2 * time.Second
	var last *yamltree.Pair
	for _, setting := range []struct {
		name, standsFor string
		value           *time.Duration
	}{{"retryPeriod", "renew_every", &period}, {"leaseDuration", "ttl", &lasts}, {"renewDeadline", "margin", &deadline}} {
		given := n.Find(setting.name)
		if given == nil {
			continue
		}
		last = given
		r.places[path+"."+setting.standsFor] = given.Pos
		if err := duration.read(r, given.Value, path+"."+setting.name, setting.value); err != nil {
			return err
		}
		if *setting.value <= 0 {
			return yamltree.Errorf(given.Pos, "%s.%s: client-go needs this to be above zero", path, setting.name)
		}
	}
	if last == nil {
		return nil
	}
	if err := checkElector(r.scenario, n, last); err != nil {
		return err
	}
	if deadline > lasts {
		return yamltree.Errorf(last.Pos, "%s: client-go needs renewDeadline (%s) to be below leaseDuration (%s)",
			path, text.Duration(deadline), text.Duration(lasts))
	}
	into.TTL = lasts
	into.Margin = lasts - deadline
	into.RenewEvery = period
	return nil
}

// checkElector refuses one of the settings where it does not belong.
func checkElector(s *spec.Scenario, lease *node, given *yamltree.Pair) error {
	if s.Version < 2 {
		return yamltree.Errorf(given.Pos, `lease.%s: this key needs "version: 2"`, given.Key)
	}
	if s.Coordinator.System != "kubernetes" {
		return yamltree.Errorf(given.Pos, "lease.%s: this is a setting of client-go; set coordinator.system: kubernetes, "+
			"or use ttl, margin and renew_every", given.Key)
	}
	for _, name := range []string{"ttl", "margin", "renew_every", "trust_clock"} {
		if other := lease.Find(name); other != nil {
			return yamltree.Errorf(other.Pos, "lease.%s: %s is given too; use client-go's names, or these, and not both",
				name, given.Key)
		}
	}
	return nil
}
