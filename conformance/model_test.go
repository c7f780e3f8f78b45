package conformance

import (
	"strconv"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// model drives the values that the simulator runs, in the way that it drives them.
type model struct {
	coordinator *systems.Coordinator
	target      *systems.Target
	design      *spec.Scenario

	time   time.Duration
	grants []fence.Grant
	queued map[[2]int]time.Duration
}

func newModel(s *spec.Scenario) *model {
	c := systems.NewCoordinator(s, keys)
	return &model{
		coordinator: c,
		target:      systems.NewTarget(s.Targets[0], keys, c),
		design:      s,
		queued:      map[[2]int]time.Duration{},
	}
}

func (m *model) now() time.Duration    { return m.time }
func (m *model) sleep(d time.Duration) { m.advance(m.time + d) }

func (m *model) advance(to time.Duration) {
	m.time = to
	for key := range fence.Key(keys) {
		m.coordinator.Reclaim(to, key)
	}
}

func (m *model) claim(client, key int, ttl time.Duration) (*grant, bool) {
	if m.design.Contract == spec.Lock {
		ttl = fence.Forever
	}
	// A simulated worker wants one key at a time, so each key has its own claimants here.
	who := systems.Claimant{Name: client*keys + key, Clock: m.time}
	if since, ok := m.queued[[2]int{client, key}]; ok {
		who.Waited = m.time - since
	}
	m.coordinator.Challenge(m.time, fence.Key(key), who)
	g, ok := m.coordinator.ClaimAs(
		m.time,
		fence.Claim{Key: fence.Key(key), ID: fence.GrantID(len(m.grants) + 1), TTL: ttl},
		who,
	)
	if !ok {
		return nil, false
	}
	delete(m.queued, [2]int{client, key})
	m.grants = append(m.grants, g)
	return &grant{key: key, token: uint64(g.Token), ttl: g.TTL, id: strconv.Itoa(len(m.grants) - 1)}, true
}

func (m *model) grant(g *grant) fence.Grant { return m.grants[number(g.id)] }

func (m *model) enqueue(client, key int, _ time.Duration) { m.queued[[2]int{client, key}] = m.time }

func (m *model) renew(g *grant) bool {
	_, ok := m.coordinator.Renew(m.time, m.grant(g))
	return ok
}

func (m *model) release(g *grant) bool { return m.coordinator.Release(m.time, m.grant(g)) }

func (m *model) disconnect(g *grant) { m.coordinator.Disconnect(m.time, m.grant(g)) }

func (m *model) failover() {
	for key := range fence.Key(keys) {
		m.coordinator.Failover(m.time, key)
	}
}

func envelope(record int, token uint64, tag string) fence.Envelope {
	return fence.Envelope{
		Resource:    fence.Resource(record),
		Key:         fence.Key(record),
		Token:       fence.Token(token),
		Expected:    fence.Version(number(tag)),
		HasExpected: tag != "",
	}
}

// code is the system's answer for the first reason, or the reasons themselves for a generic target.
func (m *model) code(refusal fence.Refusal) string {
	if code, ok := systems.Codes(m.design.Targets[0].System)[refusal&-refusal]; ok {
		return code
	}
	return refusal.String()
}

func (m *model) read(record int, token uint64) (int64, string, string) {
	r, refusal := m.target.Read(envelope(record, token, ""))
	return r.Value.Data, strconv.FormatUint(uint64(r.Version), 10), m.code(refusal)
}

func (m *model) write(record int, token uint64, tag string, value int64) string {
	_, refusal := m.target.Commit(envelope(record, token, tag), fence.Value{Data: value})
	return m.code(refusal)
}

func (m *model) begin(record int, token uint64, tag string, value int64) func() string {
	e := envelope(record, token, tag)
	if m.design.Targets[0].Guard != spec.Subquery {
		refusal := m.write(record, token, tag, value)
		return func() string { return refusal }
	}
	refusal := m.target.Check(e)
	return func() string {
		if refusal |= m.target.Recheck(e); refusal == 0 {
			m.target.Apply(e, fence.Value{Data: value})
		}
		return m.code(refusal)
	}
}

// number reads a decimal, and takes "" for zero.
func number(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}
