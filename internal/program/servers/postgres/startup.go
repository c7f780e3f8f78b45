package postgres

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// The first message of a connection has one of these in the place of a version.
const (
	cancelCode = 80877102
	sslCode    = 80877103
	gssCode    = 80877104
)

// cutFirstMessage takes a message that has no kind. It is nil if that is not whole.
func (c *conn) cutFirstMessage() (*servers.Request, error) {
	const longest = 10_000
	if len(c.unread) < 8 {
		return nil, nil
	}
	size := binary.BigEndian.Uint32(c.unread)
	if size < 8 || size > longest {
		return nil, &servers.Unsupported{
			What:   fmt.Sprintf("a program sent %.30q, which does not begin a session of PostgreSQL", c.unread),
			WayOut: "use sslmode=disable, and check that it dials the right server",
		}
	}
	if len(c.unread) < int(size) {
		return nil, nil
	}
	request := &servers.Request{Data: c.unread[:size:size]}
	c.unread = c.unread[size:]
	code := binary.BigEndian.Uint32(request.Data[4:])
	c.greeted = code != sslCode && code != gssCode
	return request, nil
}

// serveFirstMessage answers for the server, whose backend has logged in already. Any user and password will do.
func (c *conn) serveFirstMessage(r *servers.Request) error {
	code := binary.BigEndian.Uint32(r.Data[4:])
	switch code {
	case sslCode, gssCode:
		c.client.Send(r, []byte("N"))
		return nil
	case cancelCode:
		c.client.Close()
		return c.server.cancel(r.Data[8:])
	}
	s := c.server
	b, err := s.borrowBackend()
	if err != nil {
		return err
	}
	s.opened++
	replies, err := b.exchange(&pgproto3.Query{String: settingsOf(r.Data[8:], s.opened)})
	if err != nil {
		return err
	}
	parameters := maps.Clone(b.parameters)
	for _, m := range replies {
		var status pgproto3.ParameterStatus
		if m.kind() == 'S' && status.Decode(m.body()) == nil {
			parameters[status.Name] = status.Value
		}
		if m.kind() == 'E' {
			c.client.Send(r, m)
			c.client.Close()
			return s.recycle(b)
		}
	}
	c.backend = b
	c.number = s.opened
	s.conns = append(s.conns, c)

	var welcome []pgproto3.Message
	if code != pgproto3.ProtocolVersionNumber {
		welcome = append(welcome, &pgproto3.NegotiateProtocolVersion{})
	}
	welcome = append(welcome, &pgproto3.AuthenticationOk{})
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		welcome = append(welcome, &pgproto3.ParameterStatus{Name: name, Value: parameters[name]})
	}
	welcome = append(welcome, &pgproto3.BackendKeyData{ProcessID: c.number, SecretKey: make([]byte, 4)})
	c.client.Send(r, encode(append(welcome, &pgproto3.ReadyForQuery{TxStatus: 'I'})...))
	return nil
}

// settingsOf turns the parameters of a first message into a statement, which also seeds random().
func settingsOf(parameters []byte, session uint32) string {
	calls := []string{fmt.Sprintf("setseed(1.0 / %d)", session)}
	set := func(name, value string) {
		calls = append(calls, fmt.Sprintf("set_config(%s, %s, false)", literal(name), literal(value)))
	}
	for pair := range slices.Chunk(strings.Split(string(parameters), "\x00"), 2) {
		switch {
		case len(pair) < 2, pair[0] == "", pair[0] == "user", pair[0] == "database", strings.HasPrefix(pair[0], "_pq_."):
		case pair[0] == "options":
			for option := range strings.FieldsSeq(pair[1]) {
				if name, value, ok := strings.Cut(strings.TrimLeft(strings.TrimPrefix(option, "-c"), "-"), "="); ok {
					set(name, value)
				}
			}
		default:
			set(pair[0], pair[1])
		}
	}
	return "SELECT " + strings.Join(calls, ", ")
}

// cancel interrupts the statement of the session whose number begins a key.
func (s *server) cancel(key []byte) error {
	i := slices.IndexFunc(s.conns, func(c *conn) bool { return len(key) >= 4 && c.number == binary.BigEndian.Uint32(key) })
	if i < 0 || len(s.conns[i].expected) == 0 {
		return nil
	}
	if err := s.conns[i].backend.Signal(syscall.SIGINT); err != nil {
		return err
	}
	return s.settle(s.conns[i])
}
