package conformance

import (
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	redigo "github.com/gomodule/redigo/redis"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func TestRedis(t *testing.T) {
	info, err := redigo.String(dialRedis(t, 0).Do("INFO", "server"))
	check(t, err)
	version(
		t,
		systems.Coordinators(),
		"redis",
		"Redis "+regexp.MustCompile(`redis_version:(\S+)`).FindStringSubmatch(info)[1],
	)
	t.Parallel()

	plain := rig{design: "coordinator: {system: redis}", open: openRedis, short: 2 * time.Second}
	counted := rig{design: "coordinator: {system: redis, token: incr}", open: openRedis, short: 2 * time.Second}
	plain.sequences(t, "no token")
	counted.sequences(t, "INCR")
	counted.grantsOneOfOverlappingClaims(t, func(t *testing.T, first locks) locks {
		return &redis{t: t, primary: dialRedis(t, 0), prefix: first.(*redis).prefix}
	})
	plain.story(t, "zombie/no token", plain.zombie(), "accepted", counted.design)
	counted.story(t, "zombie/INCR", counted.zombie(), "refused", plain.design)

	replicated := counted
	replicated.open = func(t *testing.T, s *spec.Scenario) (locks, records) {
		r, _ := openRedis(t, s)
		r.(*redis).replica = dialRedis(t, 1)
		return r, nil
	}
	const a, b, c = 0, 1, 2
	replicated.story(t, "a failover forgets a lock and repeats its token", []op{
		{client: c, verb: claim, time: long},
		{client: c, verb: release},
		{client: a, verb: claim, time: long},
		{client: a, verb: read},
		{verb: failover},
		{
			client: b,
			verb:   claim,
			time:   long,
		},
		{client: b, verb: read},
		{client: a, verb: renew},
		{client: a, verb: write, value: 1},
	}, "accepted", "coordinator: {system: redis, token: incr, failover: durable}")
}

// redis locks with SET NX PX, and compares the value to renew and to release.
type redis struct {
	t       *testing.T
	primary redigo.Conn
	// replica, if there is one, lags one claim behind.
	replica redigo.Conn
	prefix  string
	counts  bool
}

func redisAddress(t *testing.T, n int) string {
	return strings.Split(server(t, "FENCESIM_REDIS"), ",")[n]
}

func dialRedis(t *testing.T, n int) redigo.Conn {
	conn, err := redigo.Dial("tcp", redisAddress(t, n), redigo.DialReadTimeout(patience))
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func openRedis(t *testing.T, s *spec.Scenario) (locks, records) {
	return &redis{t: t, primary: dialRedis(t, 0), prefix: unique(), counts: s.Coordinator.Token == "incr"}, nil
}

func (r *redis) eval(script string, g *grant) int64 {
	name := r.prefix + strconv.Itoa(g.key)
	n, err := redigo.Int64(r.primary.Do("EVAL", script, 2, name, name+":token", g.id, g.ttl.Milliseconds()))
	check(r.t, err)
	return n
}

func (r *redis) claim(_, key int, ttl time.Duration) (*grant, bool) {
	if r.replica != nil {
		r.catchUp()
	}
	g := &grant{key: key, ttl: ttl, id: unique()}
	count := r.eval(
		`if not redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", ARGV[2]) then return 0 end return redis.call("INCR", KEYS[2])`,
		g,
	)
	if r.counts {
		g.token = uint64(count)
	}
	return g, count > 0
}

const ifOwner = `if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end `

func (r *redis) renew(g *grant) bool {
	return r.eval(ifOwner+`return redis.call("PEXPIRE", KEYS[1], ARGV[2])`, g) == 1
}

func (r *redis) release(g *grant) bool {
	return r.eval(ifOwner+`return redis.call("DEL", KEYS[1])`, g) == 1
}

// catchUp replicates all that the primary has, and then cuts the link.
func (r *redis) catchUp() {
	host, port, err := net.SplitHostPort(redisAddress(r.t, 0))
	check(r.t, err)
	mark := unique()
	_, err = r.primary.Do("SET", mark, 1)
	check(r.t, err)
	_, err = r.replica.Do("REPLICAOF", host, port)
	check(r.t, err)
	eventually(r.t, "the replica has caught up", func() bool {
		arrived, _ := redigo.Bool(r.replica.Do("EXISTS", mark)) // it fails while the replica is loading
		return arrived
	})
	_, err = r.replica.Do("REPLICAOF", "NO", "ONE")
	check(r.t, err)
}

func (r *redis) failover() { r.primary, r.replica = r.replica, nil }
