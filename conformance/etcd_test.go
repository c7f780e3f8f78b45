package conformance

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func TestEtcd(t *testing.T) {
	version(t, systems.Coordinators(), "etcd", "etcd "+newEtcd(t, 0).call("maintenance/status", object{}).Version)
	t.Parallel()

	// The drivers send no keep-alives unless a play says so.
	const lock = "coordinator: {system: etcd}, lease: {renew_every: 0s}, "
	const generic = "target: {system: etcd}"
	remote := rig{design: lock + "target: {system: etcd, placement: remote}", open: openEtcd, short: 2 * time.Second}
	colocated := rig{design: lock + "target: {system: etcd}", open: openEtcd, short: 2 * time.Second}
	remote.sequences(t, "highest token")
	colocated.sequences(t, "lock key compared")
	for name, r := range map[string]rig{"highest token": remote, "lock key compared": colocated} {
		r.story(t, "zombie/"+name, r.zombie(), "refused", lock+"target: {system: etcd, checks: [version]}")
		r.acceptsOneOfOverlappingWrites(t, name)
	}
	remote.grantsOneOfOverlappingClaims(t, func(t *testing.T, first locks) locks {
		another := newEtcd(t, 0)
		another.prefix = first.(*etcd).prefix
		return another
	})

	const a, b, c = 0, 1, 2
	colocated.story(t, "a short TTL is raised", []op{
		{client: a, verb: claim, time: time.Second}, {client: b, verb: await, time: long},
	}, "granted", generic)
	colocated.story(t, "a lease runs while its claim waits", []op{
		{client: a, verb: claim, time: long}, {client: b, verb: enqueue, time: 10 * time.Second},
		{verb: sleep, time: 5 * time.Second}, {client: a, verb: release},
		{client: b, verb: claim, time: 10 * time.Second}, {client: c, verb: await, time: long},
	}, "granted", generic)
	colocated.story(t, "a new leader renews every lease", []op{
		{client: a, verb: claim, time: 8 * time.Second}, {verb: sleep, time: 4 * time.Second},
		{verb: failover}, {client: b, verb: await, time: long},
	}, "granted for 10m0s with a higher token", generic)
}

// etcd speaks to the JSON gateway, and locks as etcd's own client does: each
// claim is a key on a lease, and the oldest key holds the lock.
type etcd struct {
	web
	prefix    string
	colocated bool
	queued    map[[2]int]*grant
	// owners has the lock key of each token.
	owners map[uint64]string
}

type etcdReply struct {
	ID, TTL, Version, Leader, Deleted string
	Succeeded                         bool
	Header                            struct {
		Revision string
		Member   string `json:"member_id"`
	}
	Kvs []struct {
		Key, Value  []byte
		ModRevision string `json:"mod_revision"`
	}
	Result    *etcdReply
	Responses []struct {
		Range *etcdReply `json:"response_range"`
	}
}

func newEtcd(t *testing.T, member int) *etcd {
	url := strings.Split(server(t, "FENCESIM_ETCD"), ",")[member]
	return &etcd{
		web:    newWeb(t, url, &http.Transport{}),
		prefix: unique(),
		queued: map[[2]int]*grant{},
		owners: map[uint64]string{},
	}
}

func openEtcd(t *testing.T, s *spec.Scenario) (locks, records) {
	e := newEtcd(t, 0)
	e.colocated = s.Targets[0].Placement == spec.Colocated
	for record := range keys {
		e.call(
			"kv/txn",
			object{"success": []object{put(e.name("value", record), []byte("0")), put(e.name("fence", record), padded(0))}},
		)
	}
	return e, e
}

// call gives an empty reply for a lease that is not found.
func (e *etcd) call(method string, request object) (reply etcdReply) {
	e.t.Helper()
	e.json(http.MethodPost, "/v3/"+method, request, &reply)
	return reply
}

func (e *etcd) name(kind string, n int) []byte {
	return fmt.Appendf(nil, "%s/%s/%d/", e.prefix, kind, n)
}

func put(key, value []byte) object { return object{"request_put": object{"key": key, "value": value}} }

// padded makes the order of bytes, which is all that etcd compares, the order of tokens.
func padded(token uint64) []byte { return fmt.Appendf(nil, "%020d", token) }

func (e *etcd) join(key int, ttl time.Duration) *grant {
	lease := e.call("lease/grant", object{"TTL": int64(math.Ceil(ttl.Seconds()))})
	g := &grant{
		key:   key,
		ttl:   time.Duration(number(lease.TTL)) * time.Second,
		id:    string(e.name("lock", key)) + lease.ID,
		proof: lease.ID,
	}
	g.token = uint64(number(e.call("kv/put", object{"key": []byte(g.id), "lease": lease.ID}).Header.Revision))
	e.owners[g.token] = g.id
	return g
}

func (e *etcd) enqueue(client, key int, ttl time.Duration) {
	e.queued[[2]int{client, key}] = e.join(key, ttl)
}

func (e *etcd) claim(client, key int, ttl time.Duration) (*grant, bool) {
	g, waits := e.queued[[2]int{client, key}]
	if !waits {
		g = e.join(key, ttl)
	}
	from := e.name("lock", key)
	oldest := e.call(
		"kv/range",
		object{
			"key":         from,
			"range_end":   append(e.name("lock", key), 0xff),
			"sort_target": "CREATE",
			"sort_order":  "ASCEND",
			"limit":       1,
		},
	)
	if len(oldest.Kvs) > 0 && string(oldest.Kvs[0].Key) == g.id {
		delete(e.queued, [2]int{client, key})
		return g, true
	}
	if !waits {
		e.release(g)
	}
	return nil, false
}

func (e *etcd) renew(g *grant) bool {
	reply := e.call("lease/keepalive", object{"ID": g.proof})
	return reply.Result != nil && number(reply.Result.TTL) > 0
}

func (e *etcd) release(g *grant) bool {
	deleted := e.call("kv/deleterange", object{"key": []byte(g.id)}).Deleted
	e.call("lease/revoke", object{"ID": g.proof})
	return deleted == "1"
}

func (e *etcd) failover() {
	leader, follower := newEtcd(e.t, 0), newEtcd(e.t, 1)
	if status := follower.call("maintenance/status", object{}); status.Leader == status.Header.Member {
		leader, follower = follower, leader
	}
	next := follower.call("maintenance/status", object{}).Header.Member
	leader.call("maintenance/transfer-leadership", object{"targetID": next})
	eventually(
		e.t,
		"the leader has changed",
		func() bool { return leader.call("maintenance/status", object{}).Leader == next },
	)
}

// fence is the comparison that a token must pass.
func (e *etcd) fence(record int, token uint64) object {
	if e.colocated {
		return object{"key": []byte(e.owners[token]), "target": "CREATE", "result": "EQUAL", "create_revision": token}
	}
	return object{"key": e.name("fence", record), "target": "VALUE", "result": "LESS", "value": padded(token + 1)}
}

func (e *etcd) read(record int, token uint64) (int64, string, string) {
	get := object{"request_range": object{"key": e.name("value", record)}}
	request := object{"success": []object{get}}
	if !e.colocated {
		request = object{
			"compare": []object{e.fence(record, token)},
			"success": []object{get, put(e.name("fence", record), padded(token))},
		}
	}
	reply := e.call("kv/txn", request)
	if !reply.Succeeded {
		return 0, "", fmt.Sprint("succeeded: ", reply.Succeeded)
	}
	kv := reply.Responses[0].Range.Kvs[0]
	return number(string(kv.Value)), kv.ModRevision, ""
}

func (e *etcd) write(record int, token uint64, tag string, value int64) string {
	reply := e.call("kv/txn", object{
		"compare": []object{
			e.fence(record, token),
			{"key": e.name("value", record), "target": "MOD", "result": "EQUAL", "mod_revision": tag},
		},
		"success": []object{
			put(e.name("value", record), strconv.AppendInt(nil, value, 10)),
			put(e.name("fence", record), padded(token)),
		},
	})
	return either(reply.Succeeded, "", fmt.Sprint("succeeded: ", reply.Succeeded))
}
