package bubble

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Config says what runs are like, and how to search them. Only TTL is required.
type Config struct {
	// TTL is the length of the lease or lock that the code under test takes. It
	// sets the scale of the faults.
	TTL time.Duration
	// Duration is when the processes are told to stop, and after which no fault
	// strikes. The default is four leases.
	Duration time.Duration
	// Latency is how long a request or a reply travels. The default is from 1 to 20 ms.
	Latency *dist.Dist
	// Timeout is when a call that no context has ended fails with [ErrTimeout], as
	// it would in a client library. The default is two leases.
	Timeout time.Duration
	// Faults lists what may go wrong; see [Faults]. Nil means every fault but crash
	// and alias, which unmodified code cannot have. An empty list means none.
	Faults []spec.Fault
	// Except lists invariants that are not to be checked.
	Except []invariants.Name

	// Runs is how many seeded runs the search makes. The default is 300. Aimed runs come on top, in proportion.
	Runs int
	// Seed is a number or any text. The default is [sim.DefaultSeed].
	Seed string
	// Search is [sim.Mixed], the default, or [sim.Random], [sim.Swarm] or [sim.PCT].
	Search sim.Search
	// Patience is how much real time may pass with simulated time standing still
	// before [NoHang] is broken. The default is 10 seconds.
	Patience time.Duration
}

// Faults lists faults at their usual rates and sizes, for [Config.Faults].
//
// Delay, Reorder, Duplicate and ResponseLoss act on one message. The rest begin
// at one call of one process:
//
//   - Partition cuts its links to that call's service, to the others, or to all.
//   - Stall holds its requests and replies, while deadlines still end its calls.
//   - LeaseExpiry holds them for longer than a lease, and no deadline ends them.
//   - Failover makes the service answer everyone with [ErrUnavailable] for a time.
//   - ClockSkew moves [Service.Now], or changes its rate.
func Faults(names ...history.Fault) []spec.Fault {
	list := []spec.Fault{}
	for _, name := range names {
		list = append(list, spec.Fault{Name: name})
	}
	return list
}

var possibleFaults = []history.Fault{
	history.Delay, history.Reorder, history.Duplicate, history.ResponseLoss,
	history.LeaseExpiry, history.ClockSkew, history.Failover, history.Partition, history.Stall,
}

// longest keeps every sum of times far from overflow, and the bubble's clock from its own limit.
const longest = 365 * 24 * time.Hour

const defaultRuns = 300

func (c Config) withDefaults() Config {
	c.Duration = cmp.Or(c.Duration, 4*c.TTL)
	c.Timeout = cmp.Or(c.Timeout, 2*c.TTL)
	c.Latency = cmp.Or(c.Latency, new(dist.Uniform(time.Millisecond, 20*time.Millisecond)))
	c.Seed = cmp.Or(c.Seed, sim.DefaultSeed)
	c.Search = cmp.Or(c.Search, sim.Mixed)
	c.Patience = cmp.Or(c.Patience, 10*time.Second)
	if c.Faults == nil {
		c.Faults = Faults(possibleFaults...)
	}
	return c
}

func (c *Config) validate() error {
	switch {
	case c.TTL <= 0:
		return errors.New("TTL must be above zero; give the length of the lease that the code under test takes")
	case c.Duration < 0 || c.Timeout < 0 || c.Runs < 0 || c.Patience < 0:
		return errors.New("none of Duration, Timeout, Runs and Patience can be negative")
	case max(c.TTL, c.Duration, c.Timeout) > longest:
		return errors.New("none of TTL, Duration and Timeout can be above a year")
	case slices.Contains(c.Except, NoHang):
		return errors.New("no-hang cannot be in Except, since no search can go on past a hang")
	case c.Search != "" && !seeds.Drives(string(c.Search)):
		return fmt.Errorf("unmodified code cannot have the search %q; use mixed, random, swarm or pct", c.Search)
	}
	for i, f := range c.Faults {
		switch {
		case !slices.Contains(possibleFaults, f.Name):
			return fmt.Errorf("unmodified code cannot have the fault %q; use any of %v", f.Name, possibleFaults)
		case slices.ContainsFunc(c.Faults[:i], func(g spec.Fault) bool { return g.Name == f.Name }):
			return fmt.Errorf("the fault %s is listed twice", f.Name)
		case len(f.At) > 0:
			return fmt.Errorf("the fault %s has At, but unmodified code has no sites; remove it", f.Name)
		case f.Who != "" || len(f.Shapes) > 0:
			return fmt.Errorf("the fault %s has Who or Shapes, which only a design can have; remove them", f.Name)
		case f.Rate != nil && !(*f.Rate > 0 && *f.Rate <= 1):
			return fmt.Errorf("the fault %s needs a Rate above 0 and at most 1", f.Name)
		case f.Budget != nil && *f.Budget < 1:
			return fmt.Errorf("the fault %s needs a Budget of 1 or more", f.Name)
		}
	}
	return nil
}
