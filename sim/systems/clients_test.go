package systems_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func loadFile(t *testing.T, name string) spec.Scenario {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	if err != nil {
		t.Fatal(err)
	}
	s, err := scenarios.Parse(name, data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Each file's comment gives the real system's behaviour, from which the right verdict follows.
func TestVerdictsOfRealSystems(t *testing.T) {
	for _, c := range []struct {
		file string
		runs int64
		// breaks is empty for a design that holds.
		breaks invariants.Name
	}{
		{"k8s-15-14-2", 1000, invariants.ExclusiveWork},
		{"k8s-15-12-5", 200, invariants.ExclusiveWork},
		{"k8s-15-10-2", 1000, ""},
		{"sqs-past-12h", 10, invariants.NoStaleApply},
		{"redis-lost-claim-reply", 1000, ""},
		{"scale-us", 1000, ""},
	} {
		t.Run(c.file, func(t *testing.T) {
			r, broken := search(t, loadFile(t, c.file), c.runs)
			if c.breaks == "" && r.Verdict != sim.Holds || c.breaks != "" && !slices.Contains(broken, c.breaks) {
				t.Errorf("%s %v %v; want %q broken", r.Verdict, broken, r.Reasons, c.breaks)
			}
		})
	}
}

// tell plays a story in which messages take no time, and gives the times of one kind of A's events.
func tell(t *testing.T, keys string, kind history.Kind, steps ...spec.Step) (times []time.Duration) {
	t.Helper()
	s := load(t, keys+", tasks: 1, network: {latency: 0s, timeout: 5s}, work: {duration: 20h, skip_write: 0}")
	s.Script = append([]spec.Step{}, steps...)
	r, err := sim.Replay(s, sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range r.History.Events {
		if e.Kind == kind && e.Actor == 0 {
			times = append(times, e.At)
		}
	}
	return times
}

// A's first renewal is answered 400ms late, and no later one is answered.
func TestWhenAHolderStops(t *testing.T) {
	const late = 400 * time.Millisecond
	for _, c := range []struct {
		name, system, lease string
		want                time.Duration
	}{
		{"the generic holder counts from its request", "generic", "ttl: 9s, renew_every: 3s", 12 * time.Second},
		{"client-go sleeps, and then starts its deadline", "kubernetes", "ttl: 15s", late + 12*time.Second},
		{"its deadline is not cut to whole seconds", "kubernetes", "ttl: 15500ms, margin: 5s", late + 12500*time.Millisecond},
		{"etcd's client counts from the reply, and looks once a second", "etcd", "ttl: 9s", late + 13*time.Second},
		{"a timer of one's own does not wait for that", "etcd", "ttl: 9s, margin: 1s", late + 11*time.Second},
		{"ZooKeeper's client says Expired at 4/3", "zookeeper", "ttl: 9s", late + 15*time.Second},
		{"and Disconnected at 2/3", "zookeeper", "ttl: 9s, margin: 3s", late + 9*time.Second},
		{"it pings after 10s at most", "zookeeper", "ttl: 39s, margin: 13s", late + 36*time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			steps := []spec.Step{"the reply to A's renewal takes 400ms", "lose the reply to A's renewal (time 2)"}
			for _, nth := range []spec.Step{"3", "4", "5", "6"} {
				steps = append(steps, "lose the reply to A's renewal (time "+nth+")")
			}
			keys := "workers: 1, coordinator: {system: " + c.system + "}, lease: {trust_clock: true, " + c.lease + "}"
			if got := tell(t, keys, history.WorkEnded, steps...); !slices.Equal(got, []time.Duration{c.want}) {
				t.Errorf("its work ended at %v, want %s", got, c.want)
			}
		})
	}
}

func TestSQSEndsAReceiptAfterTwelveHours(t *testing.T) {
	const keys = "workers: 1, coordinator: {system: sqs}, lease: {ttl: 1h, renew_every: 25m"
	if got := tell(t, keys+"}", history.Reclaimed); !slices.Equal(got, []time.Duration{12 * time.Hour}) {
		t.Errorf("the receipt ended at %v", got)
	}
	got := tell(t, keys+", trust_clock: true, margin: 1m}", history.WorkEnded)
	if !slices.Equal(got, []time.Duration{12*time.Hour - time.Minute}) {
		t.Errorf("a consumer that watches its clock stopped at %v", got)
	}
}

// The reply to A's claim is lost, and A asks again at 5s.
func TestResentClaims(t *testing.T) {
	for _, c := range []struct {
		name, system, ttl string
		grants            int
		claimed           time.Duration
	}{
		{"the generic coordinator repeats its answer, however old", "generic", "4s", 1, 5 * time.Second},
		{"Redis refuses it while the first key lasts", "redis", "7500ms", 2, 8 * time.Second},
		{"so does a lease row", "postgres", "7500ms", 2, 8 * time.Second},
		{"the message stays invisible", "sqs", "8s", 2, 8 * time.Second},
		{"the lock client waits out its own record", "dynamodb", "8s", 2, 13 * time.Second},
		{"a session finds its own key", "etcd", "8s", 1, 5 * time.Second},
		{"but not once it has expired", "etcd", "4s", 2, 5 * time.Second},
		{"nor in ZooKeeper", "zookeeper", "4s", 2, 5 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			keys := "workers: 1, coordinator: {system: " + c.system + "}, lease: {renew_every: 0s, ttl: " + c.ttl + "}"
			const lost = "lose the reply to A's claim"
			grants := tell(t, keys, history.Granted, lost)
			began := tell(t, keys, history.Read, lost)
			if len(grants) != c.grants || len(began) == 0 || began[0] != c.claimed {
				t.Errorf(
					"grants at %v, and reads at %v; want %d grants, and a read at %s",
					grants,
					began,
					c.grants,
					c.claimed,
				)
			}
		})
	}
}

// The holder of each is cut off, and rivals wait. A client's own signal comes too late; a margin does not.
func TestClientsThatStopTooLate(t *testing.T) {
	for keys, want := range map[string]sim.Verdict{
		"coordinator: {system: etcd}, lease: {ttl: 9s, trust_clock: true}":                  sim.Broken,
		"coordinator: {system: etcd}, lease: {ttl: 9s, trust_clock: true, margin: 1s}":      sim.Holds,
		"coordinator: {system: zookeeper}, lease: {ttl: 9s, trust_clock: true}":             sim.Broken,
		"coordinator: {system: zookeeper}, lease: {ttl: 9s, trust_clock: true, margin: 3s}": sim.Holds,
	} {
		s := load(t, keys+", work: {duration: 30s}, faults: [partition], invariants: {also: [exclusive-work]}")
		if r, broken := search(t, s, 200); r.Verdict != want {
			t.Errorf("{%s}: %s %v %v, want %s", keys, r.Verdict, broken, r.Reasons, want)
		}
	}
}
