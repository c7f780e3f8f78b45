package fence_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/sim/fence"
)

// plain is the protocol as a list of what has happened, from which every answer
// is worked out afresh. It shares no counter with the core.
type plain struct {
	checks fence.Checks
	grants []plainGrant
	// writes has the value of each data write or touch, and seen the tokens that the target has accepted.
	writes []fence.Value
	seen   []fence.Token
}

type plainGrant struct {
	fence.Grant
	released, reclaimed bool
}

const firstGeneration, firstVersion = 2, 7

func (m *plain) live() *plainGrant {
	if n := len(m.grants); n > 0 && !m.grants[n-1].released && !m.grants[n-1].reclaimed {
		return &m.grants[n-1]
	}
	return nil
}

// generation counts transfers: one for each grant, and one for a reclaim that no grant has followed yet.
func (m *plain) generation() fence.Token {
	g := fence.Token(firstGeneration + len(m.grants))
	if n := len(m.grants); n > 0 && m.grants[n-1].reclaimed {
		g++
	}
	return g
}

func (m *plain) record() fence.Record {
	r := fence.Record{Version: fence.Version(firstVersion + len(m.writes))}
	if len(m.writes) > 0 {
		r.Value = m.writes[len(m.writes)-1]
	}
	return r
}

func (m *plain) tokenReasons(token fence.Token) (reasons []string) {
	if token != 0 && m.checks.Generation && token != m.generation() {
		reasons = append(reasons, "stale_read_generation")
	}
	if token != 0 && m.checks.HighestToken &&
		slices.ContainsFunc(m.seen, func(seen fence.Token) bool { return seen > token }) {
		reasons = append(reasons, "stale_token")
	}
	return reasons
}

func same[T comparable](t *rapid.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-model +core):\n%s", what, diff)
	}
}

type machine struct {
	model  plain
	leases *fence.Leases
	store  *fence.Store
	now    time.Duration
	ids    fence.GrantID
	// issued has every grant ever made, even those forgotten.
	issued []fence.Grant
}

func (m *machine) anyGrant(t *rapid.T) fence.Grant {
	return rapid.SampledFrom(append([]fence.Grant{{}}, m.issued...)).Draw(t, "grant")
}

func (m *machine) Wait(t *rapid.T) { m.now += time.Duration(rapid.IntRange(1, 4).Draw(t, "wait")) }

func (m *machine) Claim(t *rapid.T) {
	m.ids++
	ttl := rapid.SampledFrom([]time.Duration{3, 5, 5, fence.Forever}).Draw(t, "ttl")
	got, ok := m.leases.Claim(m.now, fence.Claim{ID: m.ids, TTL: ttl})
	if same(t, "granted", ok, m.model.live() == nil); !ok {
		return
	}
	want := fence.Grant{
		ID:       m.ids,
		Token:    fence.Token(firstGeneration + len(m.model.grants) + 1),
		TTL:      ttl,
		Deadline: max(m.now+ttl, ttl),
	}
	same(t, "grant", got, want)
	m.model.grants, m.issued = append(m.model.grants, plainGrant{Grant: want}), append(m.issued, want)
}

func (m *machine) Renew(t *rapid.T) {
	g, live := m.anyGrant(t), m.model.live()
	got, ok := m.leases.Renew(m.now, g)
	if same(t, "renewed", ok, live != nil && live.ID == g.ID); ok {
		live.Deadline = max(m.now+g.TTL, g.TTL)
		same(t, "grant", got, live.Grant)
	}
}

func (m *machine) Release(t *rapid.T) {
	g, live := m.anyGrant(t), m.model.live()
	ok := m.leases.Release(m.now, g)
	if same(t, "released", ok, live != nil && live.ID == g.ID); ok {
		live.released = true
	}
}

func (m *machine) Reclaim(t *rapid.T) {
	live, ok := m.model.live(), m.leases.Reclaim(m.now, 0)
	if same(t, "reclaimed", ok, live != nil && m.now >= live.Deadline); !ok {
		return
	}
	if live.reclaimed = true; rapid.Bool().Draw(t, "touch") {
		m.model.writes = append(m.model.writes, m.model.record().Value)
		same(t, "touched", m.store.Touch(0), m.model.record())
	}
}

func (m *machine) FailOver(*rapid.T) {
	m.leases.Forget(0)
	if n := len(m.model.grants); n > 0 {
		if m.model.grants = m.model.grants[:n-1]; n > 1 {
			m.model.grants[n-2].released, m.model.grants[n-2].reclaimed = true, false
		}
	}
}

func (m *machine) Read(t *rapid.T) {
	token := m.anyGrant(t).Token
	var want []string
	if m.model.checks.FencedReads {
		if want = m.model.tokenReasons(token); want == nil {
			m.model.seen = append(m.model.seen, token)
		}
	}
	record, refusal := m.store.Read(fence.Envelope{Token: token})
	same(t, "refusal", refusal.String(), strings.Join(want, ", "))
	same(t, "record", record, m.model.record())
}

func (m *machine) Commit(t *rapid.T) {
	e := fence.Envelope{Token: m.anyGrant(t).Token, HasExpected: rapid.IntRange(0, 5).Draw(t, "omit") < 5}
	e.Expected = m.model.record().Version - fence.Version(rapid.IntRange(0, 1).Draw(t, "age"))
	value := fence.Value{Data: rapid.Int64().Draw(t, "value"), Stamp: uint32(len(m.model.writes) + 1)}
	var want []string
	if e.HasExpected && m.model.checks.Version && e.Expected != m.model.record().Version {
		want = append(want, "version_conflict")
	}
	if want = append(want, m.model.tokenReasons(e.Token)...); !e.HasExpected && m.model.checks.RequireVersion {
		want = append(want, "missing_precondition")
	}
	if want == nil {
		m.model.writes, m.model.seen = append(m.model.writes, value), append(m.model.seen, e.Token)
	}
	record, refusal := m.store.Commit(e, value)
	same(t, "refusal", refusal.String(), strings.Join(want, ", "))
	same(t, "record", record, m.model.record())
}

// Check runs after every step, so it also shows that a refusal changes nothing.
func (m *machine) Check(t *rapid.T) {
	record, _ := m.store.Read(fence.Envelope{})
	same(t, "record", record, m.model.record())
	same(t, "generation", m.leases.Generation(0), m.model.generation())
	same(t, "highest token", m.store.HighestToken(0), slices.Max(append(m.model.seen, 0)))
}

func TestCoreAgainstAPlainModel(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		m := &machine{model: plain{checks: rapid.Make[fence.Checks]().Draw(t, "checks")}, leases: fence.NewLeases(1)}
		m.store = fence.NewStore(1, m.model.checks, m.leases)
		m.leases.Reset(0, firstGeneration)
		m.store.Reset(0, fence.Record{Version: firstVersion}, 0)
		t.Repeat(rapid.StateMachineActions(m))
	})
}
