package conformance

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func TestZooKeeper(t *testing.T) {
	conn, err := net.Dial("tcp", server(t, "FENCESIM_ZOOKEEPER"))
	check(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "srvr")
	about, err := io.ReadAll(conn)
	check(t, err)
	version(t, systems.Coordinators(), "zookeeper", "ZooKeeper "+string(regexp.MustCompile(`\d+\.\d+\.\d+`).Find(about)))
	t.Parallel()

	czxid := rig{design: "coordinator: {system: zookeeper}", open: openZooKeeper, short: 4 * time.Second}
	sequence := rig{
		design: "coordinator: {system: zookeeper, token: sequence}",
		open:   openZooKeeper,
		short:  4 * time.Second,
	}
	czxid.sequences(t, "czxid")
	sequence.sequences(t, "sequence")
	czxid.story(t, "zombie/czxid", czxid.zombie(), "refused", czxid.design+", target: {checks: [version]}")

	const a, b = 0, 1
	sequence.story(t, "zombie/sequence", []op{
		{client: a, verb: claim, time: 4 * time.Second}, {client: a, verb: read}, {verb: sleep, time: 4*time.Second + late},
		{client: b, verb: claim, time: long}, {client: b, verb: read}, {client: a, verb: write, value: 1},
	}, "accepted", czxid.design)
	czxid.story(t, "a session is kept within its limits", []op{
		{client: a, verb: claim, time: time.Second}, {client: b, verb: await, time: long},
	}, "granted for 40s", "target: {placement: remote}")
}

// zookeeper locks with an ephemeral sequential node, in a session for each grant.
// It removes the parent whenever that is empty, as the server does with a container
// node in its own time.
type zookeeper struct {
	t        *testing.T
	prefix   string
	sequence bool
	sessions map[*grant]*session
	queued   map[[2]int]*grant
}

func openZooKeeper(t *testing.T, s *spec.Scenario) (locks, records) {
	return &zookeeper{t, "/" + unique(), s.Coordinator.Token == "sequence", map[*grant]*session{}, map[[2]int]*grant{}}, nil
}

func (z *zookeeper) join(key int, ttl time.Duration) *grant {
	s, parent := newSession(z.t, ttl), fmt.Sprint(z.prefix, key)
	s.call(opDelete, parent, anyVersion) // refused unless it is empty
	s.create(parent, persistent)
	g := &grant{key: key, ttl: s.timeout, id: s.create(parent+"/n", ephemeralSequential)}
	stat, ok := s.call(opExists, g.id, false)
	if !ok {
		z.t.Fatalf("no node was made under %s", parent)
	}
	if g.token = uint64(stat.int64()); z.sequence {
		g.token = uint64(number(g.id[len(g.id)-10:])) + 1 // it counts from zero, which here means no token
	}
	z.sessions[g] = s
	return g
}

func (z *zookeeper) enqueue(client, key int, ttl time.Duration) {
	z.queued[[2]int{client, key}] = z.join(key, ttl)
}

func (z *zookeeper) claim(client, key int, ttl time.Duration) (*grant, bool) {
	g, waits := z.queued[[2]int{client, key}]
	if !waits {
		g = z.join(key, ttl)
	}
	parent := fmt.Sprint(z.prefix, key)
	children, ok := z.sessions[g].call(opChildren, parent, false)
	if !ok {
		z.t.Fatalf("%s has gone", parent)
	}
	names := make([]string, children.int32())
	for i := range names {
		names[i] = children.string()
	}
	if parent+"/"+slices.Min(names) == g.id {
		delete(z.queued, [2]int{client, key})
		return g, true
	}
	if !waits {
		z.release(g)
	}
	return nil, false
}

func (z *zookeeper) renew(g *grant) bool {
	_, ok := z.sessions[g].call(opExists, g.id, false)
	return ok
}

func (z *zookeeper) release(g *grant) bool {
	_, ok := z.sessions[g].call(opDelete, g.id, anyVersion)
	z.sessions[g].call(opClose)
	return ok
}

// session speaks the wire protocol itself, because a client library pings in the
// background and hides the timeout that the server granted.
type session struct {
	t       *testing.T
	conn    net.Conn
	timeout time.Duration
}

const (
	opCreate   int32 = 1
	opDelete   int32 = 2
	opExists   int32 = 3
	opChildren int32 = 8
	opClose    int32 = -11

	anyVersion          int32 = -1
	persistent          int32 = 0
	ephemeralSequential int32 = 3
)

func newSession(t *testing.T, timeout time.Duration) *session {
	conn, err := net.Dial("tcp", server(t, "FENCESIM_ZOOKEEPER"))
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	s := &session{t: t, conn: conn}
	// The protocol's version, the last zxid seen, the timeout, and no session or password yet.
	r, ok := s.exchange(int32(0), int64(0), int32(timeout.Milliseconds()), int64(0), string(make([]byte, 16)))
	if !ok {
		t.Fatal("ZooKeeper refused a session")
	}
	r.int32()
	s.timeout = time.Duration(r.int32()) * time.Millisecond
	return s
}

// create gives the node's path, or "" if it is there already.
func (s *session) create(path string, mode int32) string {
	const oneACL, everyPermission = int32(1), int32(31)
	if r, ok := s.call(opCreate, path, "", oneACL, everyPermission, "world", "anyone", mode); ok {
		return r.string()
	}
	return ""
}

// call reports false for an error, and for a session that the server has ended.
func (s *session) call(op int32, fields ...any) (reply, bool) {
	const xid = int32(1)
	r, ok := s.exchange(append([]any{xid, op}, fields...)...)
	if !ok {
		return r, false
	}
	r.Next(4 + 8) // the xid and the zxid
	return r, r.int32() == 0
}

func (s *session) exchange(fields ...any) (reply, bool) {
	var body bytes.Buffer
	for _, field := range fields {
		if text, ok := field.(string); ok {
			field = append(binary.BigEndian.AppendUint32(nil, uint32(len(text))), text...)
		}
		check(s.t, binary.Write(&body, binary.BigEndian, field))
	}
	var size uint32
	r := reply{new(bytes.Buffer)}
	err := s.conn.SetDeadline(time.Now().Add(patience))
	if err == nil {
		_, err = s.conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(body.Len())), body.Bytes()...))
	}
	if err == nil {
		err = binary.Read(s.conn, binary.BigEndian, &size)
	}
	if err == nil {
		_, err = io.CopyN(r, s.conn, int64(size))
	}
	return r, err == nil
}

type reply struct{ *bytes.Buffer }

func (r reply) int32() int32   { return int32(binary.BigEndian.Uint32(r.Next(4))) }
func (r reply) int64() int64   { return int64(binary.BigEndian.Uint64(r.Next(8))) }
func (r reply) string() string { return string(r.Next(int(r.int32()))) }
