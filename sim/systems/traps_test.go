package systems_test

import (
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// A misuse must break because of its system's trap: take only that away, and it holds.
func TestMisusesNeedTheirTraps(t *testing.T) {
	coordinator := func(s *spec.Scenario) {
		s.Coordinator = spec.Default(s.Contract, spec.Remote).Coordinator
	}
	fenced := func(s *spec.Scenario) {
		coordinator(s)
		s.Targets[0] = s.Targets[0].Checking(spec.CheckVersion, spec.CheckHighestToken)
	}
	target := func(s *spec.Scenario) { s.Targets[0] = spec.DefaultTarget(s.Contract, s.Targets[0].Placement) }
	for name, untrap := range map[string]func(*spec.Scenario){
		"etcd-misuse": coordinator, "zookeeper-misuse": coordinator, "redis-misuse": coordinator, "postgres-advisory-misuse": coordinator,
		"dynamodb-misuse": fenced, "sqs-misuse": fenced, "chubby-misuse": fenced,
		"postgres-misuse": target, "dynamodb-global-misuse": target, "http-misuse": target, "s3-misuse": target,
		"gcs-misuse": func(s *spec.Scenario) { s.Targets[0].System, s.Targets[0].RequirePrecondition = spec.Generic, true },
		"kubernetes-misuse": func(s *spec.Scenario) {
			// With true clocks a leader that is cut off steps down in time.
			s.Faults = []spec.Fault{{Name: history.Partition}}
		},
		"kubernetes-transitions-misuse": func(s *spec.Scenario) { s.Coordinator.Token = "resource-version"; s.Targets[0].IdempotencyKeys = true },
		"postgres-isolation-misuse":     func(s *spec.Scenario) { s.Transaction.Isolation = spec.Serializable },
	} {
		t.Run(name, func(t *testing.T) {
			s, err := scenarios.Builtin(name)
			if err != nil {
				t.Fatal(err)
			}
			if _, broken := search(t, s, 1000); len(broken) == 0 {
				t.Error("it holds")
			}
			untrap(&s)
			if r, broken := search(t, s, 1000); r.Verdict != sim.Holds {
				t.Errorf("without its trap it is %s: %v %v", r.Verdict, broken, r.Reasons)
			}
		})
	}
}

// In each story A gets the key at 0s, and B asks for it at 300ms. Messages take no time.
func TestWhenTheNextGrantComes(t *testing.T) {
	const (
		dies  = "crash A after-read for good"
		works = "A's call takes 2500ms"
		jump  = "with A after-claim, the coordinator's clock jumps ahead by 5s"
		fails = "with A after-read, the coordinator fails over in 4s"
		slow  = "A's call takes 1m"
		ten   = ", lease: {ttl: 10s, renew_every: 0s}"
	)
	for _, c := range []struct {
		name, keys string
		steps      []string
		want       time.Duration
	}{
		{"a queue hands over at once", "coordinator: {system: etcd}", []string{works}, 2500 * time.Millisecond},
		{"a poller waits for its next look", "coordinator: {system: redis}", []string{works}, 3300 * time.Millisecond},
		{"etcd raises a short TTL", "coordinator: {system: etcd}, lease: {ttl: 1s}", []string{dies}, 2 * time.Second},
		{"ZooKeeper lowers a long one", "coordinator: {system: zookeeper}, lease: {ttl: 5m}", []string{dies}, 40 * time.Second},
		{"a candidate counts from its first look", "coordinator: {system: kubernetes}", []string{dies}, 15300 * time.Millisecond},
		{"so does the lock client", "coordinator: {system: dynamodb}", []string{dies}, 20300 * time.Millisecond},
		{"the API server's clock plays no part", "coordinator: {system: kubernetes}", []string{dies, "with A after-claim, the coordinator's clock runs twice as fast for 1m"}, 15300 * time.Millisecond},
		{"Redis follows the wall clock", "coordinator: {system: redis}" + ten, []string{dies, jump}, 5300 * time.Millisecond},
		{"etcd does not", "coordinator: {system: etcd}" + ten, []string{dies, jump}, 10 * time.Second},
		{"a new etcd leader renews the lease", "coordinator: {system: etcd}" + ten, []string{slow, fails}, 15 * time.Second},
		{"a lease row keeps its deadline", "coordinator: {system: postgres}" + ten, []string{slow, fails}, 10300 * time.Millisecond},
		{"a Redis replica has no lock", "coordinator: {system: redis}" + ten, []string{slow, "with A after-read, the coordinator fails over in 0s"}, 300 * time.Millisecond},
		{"lock-delay follows a lapse", "coordinator: {system: chubby, lock_delay: 30s}", []string{dies}, 42 * time.Second},
		{"but not a release", "coordinator: {system: chubby, lock_delay: 30s}", []string{works}, 2500 * time.Millisecond},
		{"a crash frees an advisory lock", "contract: lock, coordinator: {system: postgres}", []string{dies}, 300 * time.Millisecond},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := load(t, c.keys+", workers: 2, tasks: 1, network: {latency: 0s, timeout: 1s}")
			for _, step := range append(c.steps, "hold B at-start for 300ms") {
				s.Script = append(s.Script, spec.Step(step))
			}
			if got := grantTimes(t, s); len(got) < 2 || got[1] != c.want {
				t.Errorf("the grants came at %v; want the second at %s", got, c.want)
			}
		})
	}
}

// B has a first task, in which its clock goes wrong. Then A takes the Lease at 1s and dies.
func TestCandidatesClockRateMattersAndItsOffsetDoesNot(t *testing.T) {
	for skew, want := range map[string]time.Duration{
		"jumps ahead by 1h":         17 * time.Second,
		"runs twice as fast for 1h": 9500 * time.Millisecond,
	} {
		s := load(
			t,
			"coordinator: {system: kubernetes}, workers: 2, tasks: 2, work: {duration: 0s}, network: {latency: 0s}",
		)
		s.Script = []spec.Step{
			spec.Step("with B after-claim, its clock " + skew),
			"hold A at-start for 1s",
			"crash A after-read for good",
			"hold B at-start for 2s (task 2)",
		}
		if got := grantTimes(t, s); len(got) != 3 || got[2] != want {
			t.Errorf("B's clock %s: the grants came at %v; want the third at %s", skew, got, want)
		}
	}
}

func grantTimes(t *testing.T, s spec.Scenario) (times []time.Duration) {
	t.Helper()
	r, err := sim.Replay(s, sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range r.History.Events {
		if e.Kind == history.Granted {
			times = append(times, e.At)
		}
	}
	return times
}

// A task that waits beside one that crashes must leave no claim behind.
func TestDeadClaimantsAreNotGranted(t *testing.T) {
	s := load(t, "contract: lock, coordinator: {system: postgres}, tasks_at_once: 2, faults: [{name: crash, rate: 0.1}]")
	if r, broken := search(t, s, 500); r.Verdict != sim.Holds {
		t.Errorf("%s: %v %v", r.Verdict, broken, r.Reasons)
	}
	s.Coordinator = spec.Default(spec.Lock, spec.Remote).Coordinator
	if _, broken := search(t, s, 500); !slices.Contains(broken, invariants.Progress) {
		t.Errorf("a plain lock broke only %v", broken)
	}
}

func TestRepeatableReadRefusesAnOldRead(t *testing.T) {
	s, err := scenarios.Builtin("postgres-isolation-misuse")
	if err != nil {
		t.Fatal(err)
	}
	s.Transaction.Isolation = spec.RepeatableRead
	if r, broken := search(t, s, 300); r.Verdict != sim.Holds {
		t.Errorf("%s: %v %v", r.Verdict, broken, r.Reasons)
	}
}

func TestWeakTagsRefuseEveryWrite(t *testing.T) {
	r, err := sim.Replay(load(t, "contract: cas, target: {system: http, etag: weak}, script: []"), sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	events := r.History.Events
	if slices.ContainsFunc(events, func(e history.Event) bool { return e.Kind.Commit() }) ||
		!slices.ContainsFunc(events, func(e history.Event) bool { return e.Kind == history.Refused }) {
		t.Error("a write was accepted, or none was refused")
	}
}

func TestExhaustiveSearch(t *testing.T) {
	for keys, want := range map[string]sim.Verdict{
		"coordinator: {system: etcd}, faults: [lease-expiry, stall]":                 sim.Holds,
		"contract: cas, target: {system: s3}, faults: [delay]":                       sim.Holds,
		"contract: cas, target: {system: s3, etag: unique}, faults: [delay]":         sim.Holds,
		"target: {system: postgres}, faults: [lease-expiry, stall]":                  sim.Holds,
		"target: {system: postgres, guard: subquery}, faults: [lease-expiry, stall]": sim.Broken,
	} {
		r, err := sim.Run(
			t.Context(),
			load(t, keys+", workers: 2, tasks: 1, retry: {attempts: 1}"),
			sim.Options{Search: sim.Exhaustive, NoRemedies: true},
		)
		if err != nil {
			t.Fatal(err)
		}
		if r.Verdict != want {
			t.Errorf("{%s}: got %s %v, want %s", keys, r.Verdict, r.Reasons, want)
		}
	}
}
