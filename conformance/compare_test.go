package conformance

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

const (
	pollEvery = 50 * time.Millisecond
	// A lease may end on a server at most this much before it does in the model:
	// the two poll at different moments.
	early = 2 * pollEvery
	// And this much after, since servers sweep in ticks, and machines are busy.
	late = 3500 * time.Millisecond

	seeds        = 4
	opsInEachRun = 120
)

// rig is one way of using a server.
type rig struct {
	// design is the scenario whose model must behave as the server does.
	design string
	// open connects. Where it gives no records, the model's target is shown the server's tokens.
	open func(t *testing.T, s *spec.Scenario) (locks, records)
	// short is a TTL that is allowed to lapse, or zero if none can.
	short time.Duration
}

// recording is what a server did in a play.
type recording struct {
	ops      []op
	outcomes []outcome
}

func design(t *testing.T, keys string) *spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("design", []byte("{version: 1, "+keys+"}"))
	check(t, err)
	return &s
}

// record plays on the server.
func (r rig) record(t *testing.T, ops []op) recording {
	s := design(t, r.design)
	p := player{clock: wallClock{time.Now()}}
	if p.locks, p.records = r.open(t, s); p.records == nil {
		p.records = newModel(s)
	}
	rec := recording{ops: ops}
	for _, o := range ops {
		rec.outcomes = append(rec.outcomes, p.do(o))
	}
	return rec
}

// difference plays on the model, each op at the moment when it was sent to the
// server, and describes the first that came out otherwise. It is "" if none did.
func (rec recording) difference(s *spec.Scenario) string {
	m := newModel(s)
	p := player{clock: m, records: m}
	if s.Contract != spec.CAS {
		p.locks = m
	}
	var story strings.Builder
	for i, o := range rec.ops {
		real := rec.outcomes[i]
		m.advance(real.began)
		got := p.do(o)
		fmt.Fprintf(&story, "%8.3fs %s: %s\n", real.began.Seconds(), o, real.words)
		switch {
		case got.words != real.words:
			return fmt.Sprintf("%sbut in the model: %s", &story, got.words)
		case o.verb == await && (real.ended < got.ended-early || real.ended > got.ended+late):
			return fmt.Sprintf("%sat %.3fs, but in the model at %.3fs", &story, real.ended.Seconds(), got.ended.Seconds())
		}
	}
	return ""
}

// conform requires the rig's model to match the server, and each wrong one not to.
func (r rig) conform(t *testing.T, ops []op, wrong ...string) recording {
	t.Helper()
	rec := r.record(t, ops)
	if d := rec.difference(design(t, r.design)); d != "" {
		t.Fatalf("the server did this:\n%s", d)
	}
	for _, keys := range wrong {
		if rec.difference(design(t, keys)) == "" {
			t.Errorf("a wrong model passed: {%s}", keys)
		}
	}
	return rec
}

// story is a subtest that plays ops, requires the server's last outcome to begin
// with ending, and requires the wrong models to fail.
func (r rig) story(t *testing.T, name string, ops []op, ending string, wrong ...string) {
	t.Run(name, func(t *testing.T) {
		// A failover reaches every client of a server, so such a story runs alone.
		if !slices.ContainsFunc(ops, func(o op) bool { return o.verb == failover }) {
			t.Parallel()
		}
		rec := r.conform(t, ops, wrong...)
		if last := rec.outcomes[len(ops)-1].words; !strings.HasPrefix(last, ending) {
			t.Errorf("the story ended with %q, not %q", last, ending)
		}
	})
}

// takeover is ops in which a holder reads and falls silent, another gets the
// key and reads, and the first learns that it is too late.
func (r rig) takeover(holder, other, key int) []op {
	ops := []op{{client: holder, key: key, verb: claim, time: r.short}, {client: holder, key: key, verb: read}}
	if r.short == 0 {
		ops = append(ops, op{client: holder, key: key, verb: disconnect})
	}
	return append(
		ops,
		op{client: other, key: key, verb: await, time: long},
		op{client: other, key: key, verb: read},
		op{client: holder, key: key, verb: renew},
	)
}

// zombie is the story in which A, once B has taken over, tries to release and to write.
func (r rig) zombie() []op {
	const a, b = 0, 1
	return append(
		r.takeover(a, b, 0),
		op{client: a, verb: release},
		op{client: b, verb: renew},
		op{client: a, verb: write, value: 1},
	)
}

// sequences is a subtest for each seed.
func (r rig) sequences(t *testing.T, name string) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprintf("%s/seed %d", name, seed), func(t *testing.T) {
			t.Parallel()
			s := design(t, r.design)
			rec := r.conform(t, r.sequence(s, seed))
			wanted := []string{"refused"}
			if s.Targets[0].ETag != spec.WeakETag {
				wanted = append(wanted, "accepted")
			}
			if s.Contract != spec.CAS {
				wanted = append(wanted, "granted", "held", "renewed", "released", "too late")
			}
			for _, words := range wanted {
				if !slices.ContainsFunc(rec.outcomes, func(o outcome) bool { return strings.HasPrefix(o.words, words) }) {
					t.Errorf("no outcome was %q, so the sequence shows too little", words)
				}
			}
		})
	}
}

// sequence draws ops. A lease either outlasts the play or is waited out at once,
// so that no outcome depends on how fast the machine is.
func (r rig) sequence(s *spec.Scenario, seed uint64) []op {
	random := mathrand.New(mathrand.NewPCG(seed, 0))
	verbs := []verb{read, write}
	if s.Contract != spec.CAS {
		verbs = append(verbs, read, write, claim, claim, renew, release)
	}
	if s.Contract == spec.Lock {
		verbs = append(verbs, disconnect)
	}
	var ops []op
	for i := range opsInEachRun {
		o := op{client: random.IntN(clients), key: random.IntN(keys), verb: verbs[random.IntN(len(verbs))]}
		if s.Contract != spec.CAS && (i == opsInEachRun/3 || i == 2*opsInEachRun/3) {
			for c := range clients {
				ops = append(ops, op{client: c, key: o.key, verb: release})
			}
			ops = append(ops, r.takeover(o.client, (o.client+1)%clients, o.key)...)
			continue
		}
		switch o.verb {
		case claim:
			o.time = long
		case write:
			o.value = random.Int64N(2) // few values, so that contents come back
		}
		ops = append(ops, o)
	}
	return ops
}

// server is the address that run.sh has put in a variable.
func server(t *testing.T, variable string) string {
	t.Helper()
	address := os.Getenv(variable)
	if address == "" {
		t.Skipf("%s is not set; conformance/run.sh starts the server", variable)
	}
	return address
}

// version reports the server's version, and whether it is the one that the model's mark names.
func version(t *testing.T, list []systems.System, name spec.System, running string) {
	t.Helper()
	marked := list[slices.IndexFunc(list, func(s systems.System) bool { return s.Name == name })].CheckedAgainst
	if marked == "" {
		t.Errorf("%s is checked here, but is marked as from documentation", name)
	}
	t.Logf("running %s; the mark says %s", running, marked)
}

// unique is a name that no other play has.
func unique() string { return "f" + strings.ToLower(rand.Text()) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for a server to reach a state.
func eventually(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(patience); !reached(); time.Sleep(pollEvery) {
		if time.Now().After(giveUp) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
