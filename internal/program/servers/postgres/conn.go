package postgres

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/fencesim/fencesim/internal/program/servers"
)

const terminate = 'X'

// conn is a client's connection.
type conn struct {
	server *server
	// client is nil once that has gone. As on a real server, a statement that is under way then still runs to its end.
	client servers.Client
	// backend is nil before the first message has arrived, and number is the process ID that the client is told.
	backend *backend
	number  uint32

	// These follow what the client sends. batch is the request that is not yet whole, with the answers that it will get.
	unread   []byte
	greeted  bool
	batch    []byte
	answers  []*answer
	prepared map[string]*statement
	portals  map[string]*answer
	inFlight map[*servers.Request][]*answer

	// These follow what the backend sends. expected has the answers to come, and latest is the request that was last served.
	expected      []*answer
	latest        *servers.Request
	inTransaction bool
	// isTerminated is set once the client has asked the server to close the connection, which some then wait for.
	isTerminated bool
	// uncommitted has the rows that its transaction has written, and reads what it has read in the present step.
	uncommitted []*change
	reads       []servers.Observation
	// fencedReads has the reads of the records whose fences are among the uncommitted.
	fencedReads []servers.Access
}

// answer is what the backend has to say to one statement, or else the ReadyForQuery that ends a request.
type answer struct {
	request   *servers.Request
	statement *statement
	arguments [][]byte

	// rows counts the rows returned, and values has theirs.
	rows   int
	values [][]byte
	// seen and written have what watch.sql has told of.
	seen, written []*change
}

func (s *server) Open(client servers.Client) (servers.Conn, error) {
	return &conn{
		server:   s,
		client:   client,
		prepared: map[string]*statement{},
		portals:  map[string]*answer{},
		inFlight: map[*servers.Request][]*answer{},
	}, nil
}

func (c *conn) Close() error {
	c.client = nil
	if c.backend == nil {
		return nil
	}
	return c.server.settle(c)
}

func (c *conn) Split(data []byte) (requests []*servers.Request, err error) {
	c.unread = append(c.unread, data...)
	for !c.greeted {
		first, err := c.cutFirstMessage()
		if first == nil {
			return requests, err
		}
		requests = append(requests, first)
	}
	for m := cutMessage(&c.unread); m != nil; m = cutMessage(&c.unread) {
		if m.kind() == terminate {
			requests = append(requests, &servers.Request{Data: m})
			continue
		}
		c.batch = append(c.batch, m...)
		c.follow(m)
		// A request ends where the client waits: at a query, a Sync, a Flush, or the end of a COPY.
		if strings.IndexByte("QSHcf", m.kind()) >= 0 {
			requests = append(requests, c.endRequest())
		}
	}
	return requests, nil
}

// follow notes the statements that a message prepares or executes. The server will refuse one that cannot be decoded.
func (c *conn) follow(m message) {
	var parse pgproto3.Parse
	var bind pgproto3.Bind
	var execute pgproto3.Execute
	var query pgproto3.Query
	switch {
	case m.kind() == 'P' && parse.Decode(m.body()) == nil:
		c.prepared[parse.Name] = append(parseStatements(parse.Query), &statement{})[0]
		c.server.noteAdvisory(parse.Query)
	case m.kind() == 'B' && bind.Decode(m.body()) == nil:
		c.portals[bind.DestinationPortal] = &answer{statement: c.prepared[bind.PreparedStatement], arguments: bind.Parameters}
	case m.kind() == 'E' && execute.Decode(m.body()) == nil:
		bound := answer{statement: &statement{}}
		if portal := c.portals[execute.Portal]; portal != nil && portal.statement != nil {
			bound = *portal
		}
		c.answers = append(c.answers, &bound)
	case m.kind() == 'Q' && query.Decode(m.body()) == nil:
		for _, s := range parseStatements(query.String) {
			c.answers = append(c.answers, &answer{statement: s})
		}
		c.server.noteAdvisory(query.String)
		c.answers = append(c.answers, &answer{})
	case m.kind() == 'S':
		c.answers = append(c.answers, &answer{})
	}
}

// endRequest names the request by its first statement that is more than BEGIN or SET. One that executes nothing has no name.
func (c *conn) endRequest() *servers.Request {
	request := &servers.Request{Data: c.batch}
	for _, a := range c.answers {
		a.request = request
		if a.statement != nil && slices.Contains([]string{"", "BEGIN", "SET"}, request.Operation) {
			request.Operation = a.statement.name()
			request.Shape = a.statement.shape()
		}
	}
	c.inFlight[request] = c.answers
	c.batch = nil
	c.answers = nil
	return request
}

func (c *conn) Serve(r *servers.Request) error {
	if c.backend == nil {
		return c.serveFirstMessage(r)
	}
	if message(r.Data).kind() == terminate { // the backend is not told, since it is to be kept
		c.isTerminated = true
		return c.server.settle(c)
	}
	c.expected = append(c.expected, c.inFlight[r]...)
	delete(c.inFlight, r)
	c.latest = r
	c.backend.unsent = append(c.backend.unsent, r.Data...)
	return c.server.settle(c)
}

// step runs the backend, and passes on what it has done. It reports whether other backends may now have work.
func (c *conn) step() (signalled bool, err error) {
	if !slices.Contains(c.server.conns, c) {
		return false, nil
	}
	messages, signalled, err := c.backend.run()
	if err != nil {
		return false, err
	}
	waited := len(c.expected) > 0
	replies := map[*servers.Request][]byte{}
	var order []*servers.Request
	for _, m := range messages {
		to := c.answering(m)
		forClient, err := c.take(m)
		if err != nil {
			return false, err
		}
		if forClient && replies[to] == nil {
			order = append(order, to)
		}
		if forClient {
			replies[to] = append(replies[to], m...)
		}
	}
	if waited && len(messages) > 0 {
		err = c.report()
	}
	for _, to := range order {
		if c.client != nil {
			c.client.Send(to, replies[to])
		}
	}
	if err == nil && (c.backend.Exited || (c.client == nil || c.isTerminated) && len(c.expected) == 0) {
		return true, c.end()
	}
	return signalled, err
}

// answering is the request that a message belongs to, or nil for one that the server sends of its own accord.
func (c *conn) answering(m message) *servers.Request {
	switch {
	case len(c.expected) > 0:
		return c.expected[0].request
	case m.kind() == 'A':
		return nil
	}
	return c.latest
}

// take follows the answer that is under way, and reports whether the message is for the client.
func (c *conn) take(m message) (forClient bool, err error) {
	if len(c.expected) == 0 {
		return true, nil
	}
	a := c.expected[0]
	var notice pgproto3.NoticeResponse
	var row pgproto3.DataRow
	switch kind := m.kind(); {
	case kind == 'N' && notice.Decode(m.body()) == nil && notice.Message == "fencesim":
		told := &change{answer: a}
		if err := json.Unmarshal([]byte(notice.Detail), told); err != nil {
			return false, err
		}
		c.note(a, told)
		return false, nil
	case kind == 'D' && row.Decode(m.body()) == nil:
		a.rows++
		a.values = append(a.values, row.Values...)
	case (kind == 'C' || kind == 's' || kind == 'I') && a.statement != nil: // complete, suspended or empty
		c.completed(a, string(m.body()))
		c.expected = c.expected[1:]
	case kind == 'Z': // after an error, the statements before it are skipped
		end := slices.IndexFunc(c.expected, func(a *answer) bool { return a.statement == nil })
		c.expected = c.expected[end+1:]
		c.inTransaction = m.body()[0] != 'I'
	}
	return true, nil
}

// end ends the session, which rolls its transaction back and frees its locks.
func (c *conn) end() error {
	s := c.server
	s.conns = slices.DeleteFunc(s.conns, func(other *conn) bool { return other == c })
	if c.client != nil {
		c.client.Close()
	}
	c.inTransaction = false
	c.expected = nil
	c.latest = nil
	return errors.Join(s.recycle(c.backend), c.report())
}
