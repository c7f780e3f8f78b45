package program

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/history"
)

// connection is a TCP connection from a process to a server. It is the server's [servers.Client].
type connection struct {
	node    *node
	service *service
	port    int
	// client is nil once the process's end is gone, and server before the connection is made and once it is closed.
	client process.Conn
	server servers.Conn

	// early is what the process wrote before it was told that the connection is accepted.
	early      []byte
	isAccepted bool

	toServer, toClient kernel.Stream[segment]
	// silentUntil is the end of a partition of this connection alone.
	silentUntil time.Duration
	// isReset is set once nothing more that the server sends will arrive.
	isReset bool
}

// segment is one thing that travels on a connection.
type segment struct {
	kind segmentKind
	// request is the one that it carries, or answers.
	request *servers.Request
	data    []byte
	// call is set for a reply at whose arrival a fault can strike.
	call *call
}

type segmentKind uint8

const (
	payload segmentKind = iota
	dial
	accept
	finish
	reset
)

// Port implements [servers.Client].
func (c *connection) Port() int { return c.port }

// Send implements [servers.Client].
func (c *connection) Send(to *servers.Request, data []byte) {
	reply := segment{request: to, data: slices.Clone(data)}
	named, isFirst := c.service.unanswered[to]
	delete(c.service.unanswered, to)
	switch {
	case c.client == nil || c.isReset:
		return
	case to == nil:
		named = c.node.newCall(pushOperation, c)
	case !isFirst:
		c.pushUsually(&c.toClient, reply)
		return
	}
	reply.call = &named
	wait, lost := c.travel(named, onReply)
	if lost {
		c.isReset = true
		c.node.run.after(0, c.abort) // the server is in the middle of answering
		return
	}
	c.push(&c.toClient, wait, reply)
}

// Close implements [servers.Client].
func (c *connection) Close() {
	c.server = nil
	c.pushUsually(&c.toClient, segment{kind: finish})
}

// withServer acts on the server's end, if that is still open once the server's clock has been set.
func (c *connection) withServer(action func(servers.Conn) error) {
	c.service.do(func() error {
		if c.server == nil {
			return nil
		}
		return action(c.server)
	})
}

// split finds the requests in what the process has just written.
func (c *connection) split(data []byte) (requests []*servers.Request) {
	c.withServer(func(server servers.Conn) (err error) {
		requests, err = server.Split(data)
		return err
	})
	r := c.node.run
	for _, request := range requests {
		r.traffic.Write(request.Data)
		r.judge.Sent(c.node.life.judged, request)
		r.countStep(c.node)
	}
	return requests
}

// sendRequest puts a request on the wire. One that only keeps the connection going has no name.
func (c *connection) sendRequest(request *servers.Request, named *call) {
	if named == nil {
		c.pushUsually(&c.toServer, segment{request: request})
		return
	}
	if c.service.unanswered == nil {
		c.service.unanswered = map[*servers.Request]call{}
	}
	c.service.unanswered[request] = *named
	c.node.run.judge.Requested(c.node.actor())
	wait, _ := c.travel(*named, onRequest)
	c.push(&c.toServer, wait, segment{request: request})
}

// travel decides how long a message takes, or that it is lost.
func (c *connection) travel(named call, m moment) (wait time.Duration, lost bool) {
	r := c.node.run
	wait = r.Source.Choose(named.label(story.Travel, m), &r.plan.latency).Wait + c.node.lag[c.service]
	transit := r.strike(named, m)
	wait += transit.delay
	r.judge.CatchUp()
	if !r.traced {
		return wait, transit.lost
	}
	e := named.event(history.Sent, m)
	e.At = r.Now()
	e.Until = r.later(wait)
	e.Text = r.judge.Text(named.statement)
	e.Value = r.trafficSoFar()
	if transit.lost {
		e.Flags |= history.Lost
	}
	if transit.delay > 0 {
		e.Flags |= history.Late
	}
	r.judge.History.Events = append(r.judge.History.Events, e)
	return wait, transit.lost
}

func (c *connection) push(stream *kernel.Stream[segment], wait time.Duration, s segment) {
	r := c.node.run
	r.At(stream.Push(r.later(wait), s), r.event(c.deliver))
}

func (c *connection) pushUsually(stream *kernel.Stream[segment], s segment) {
	c.push(stream, c.node.run.plan.latency.Usual+c.node.lag[c.service], s)
}

// deliver hands over, in both directions, all that has arrived and that no partition holds.
func (c *connection) deliver() {
	r := c.node.run
	isOpen := func(direction kernel.Directions) bool {
		return r.err == nil && r.Now() >= c.silentUntil && r.Broken(c.node.id, c.service.id)&direction == 0
	}
	for isOpen(kernel.Outbound) && c.toServer.HasArrived(r.Now()) {
		c.arriveAtServer(c.toServer.Pop())
	}
	for isOpen(kernel.Inbound) && c.toClient.HasArrived(r.Now()) {
		c.arriveAtClient(c.toClient.Pop())
	}
	if c.client == nil && c.server == nil && c.toServer.IsEmpty() {
		c.service.connections = slices.DeleteFunc(c.service.connections, func(other *connection) bool { return other == c })
	}
}

func (c *connection) arriveAtServer(s segment) {
	switch s.kind {
	case dial:
		c.open()
	case finish:
		c.closeServer()
		c.pushUsually(&c.toClient, segment{kind: finish})
	default:
		c.withServer(func(server servers.Conn) error { return server.Serve(s.request) })
	}
}

// open answers a dial.
func (c *connection) open() {
	r := c.node.run
	if r.IsDown(c.service.id) || r.Now() < c.node.refusedUntil[c.service] {
		c.pushUsually(&c.toClient, segment{kind: reset})
		return
	}
	c.pushUsually(&c.toClient, segment{kind: accept})
	c.service.do(func() (err error) {
		c.server, err = c.service.Open(c)
		return err
	})
}

func (c *connection) closeServer() {
	c.withServer(func(server servers.Conn) error {
		c.server = nil
		return server.Close()
	})
}

// abort resets the connection from the server's side. Requests that are on their way are lost.
func (c *connection) abort() {
	c.isReset = true
	c.toServer = kernel.Stream[segment]{}
	c.closeServer()
	c.pushUsually(&c.toClient, segment{kind: reset})
}

func (c *connection) arriveAtClient(s segment) {
	if c.client == nil {
		return
	}
	n := c.node
	if s.call != nil {
		n.run.strike(*s.call, awaitingReply)
	}
	switch s.kind {
	case accept:
		c.client.Accept()
		c.isAccepted = true
		n.wrote(process.Sent{Conn: c.client, Data: c.early})
	case payload:
		c.client.Write(s.data)
		n.life.unseen = append(n.life.unseen, s.request)
	case finish:
		c.client.CloseWrite()
		c.forgetClient()
	default:
		c.client.Reset()
		c.forgetClient()
	}
	n.notify()
}

func (c *connection) forgetClient() {
	delete(c.node.life.connections, c.client)
	c.client = nil
}
