package program

import (
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/history"
)

// Step is a step of a process that is about to be taken.
type Step struct {
	Process string
	At      time.Duration
	// Debug returns the real ID of the process, and lets its steps take any length of time.
	Debug func() int
}

// outgoing is a request or, if that is nil, the end of the process's stream.
type outgoing struct {
	conn    *connection
	request *servers.Request
	// call is set once the faults before the request have been decided.
	call *call
}

// notify tells a process that something has happened, which it sees as soon as it is not frozen.
func (n *node) notify() {
	n.life.hasInput = true
	n.schedule()
}

// schedule queues the event that next wakes the process.
func (n *node) schedule() {
	r, l := n.run, n.life
	if l == nil {
		return
	}
	due := r.Now()
	if !l.hasInput && len(l.outbox) == 0 {
		due = n.clock().When(due, l.nextTimer)
	}
	due = max(due, l.frozenUntil)
	if due == l.wakeAt {
		return
	}
	l.wakeAt = due
	if due == process.Never {
		return
	}
	r.Background(due, r.event(func() {
		if n.life == l && l.wakeAt == due {
			l.wakeAt = process.Never
			n.wake()
			n.schedule()
		}
	}))
}

// wake does one thing for a process that is due: it lets its requests leave, decides the faults at its timer, or steps it.
func (n *node) wake() {
	l := n.life
	switch {
	case len(l.outbox) > 0:
		n.flush()
	case !l.hasInput && !l.timerCounted:
		l.timerCounted = true
		n.run.strike(n.newCall(story.Timer, nil), beforeCall)
	default:
		n.step()
	}
}

func (n *node) step() {
	r, l := n.run, n.life
	r.countStep(n)
	if r.beforeStep != nil {
		r.beforeStep(Step{Process: n.name(), At: r.Now(), Debug: l.process.Debug})
	}
	for _, request := range l.unseen {
		r.judge.Answered(request)
	}
	l.unseen = l.unseen[:0]
	monotonic := n.clock().Read(r.Now())
	uptime := time.Duration(n.id) * bootedApart
	clock := process.Clock{Wall: servers.Epoch.Add(monotonic + n.wallOffset), Monotonic: uptime + monotonic}
	out, err := l.process.Step(clock)
	if err != nil {
		r.fail(err)
		return
	}
	l.hasInput = false
	l.timerCounted = false
	l.nextTimer = out.Next
	if out.Next != process.Never {
		l.nextTimer -= uptime
	}
	r.loaded.add(n.program.Name, out.Loaded)
	for _, line := range out.Lines {
		n.printed(line)
	}
	for _, opened := range out.Opened {
		n.dialled(opened)
	}
	for _, sent := range out.Sent {
		n.wrote(sent)
	}
	if out.Exited {
		n.exited(out.ExitCode)
		return
	}
	n.flush()
}

func (n *node) dialled(client process.Conn) {
	r := n.run
	host, digits, _ := net.SplitHostPort(client.Address()) // what is not TCP has no host, and so no server
	port, _ := strconv.Atoi(digits)
	i := slices.IndexFunc(r.services, func(s *service) bool { return serves(s.spec, host, port) })
	if i < 0 {
		n.refuse(client)
		return
	}
	c := &connection{node: n, service: r.services[i], client: client, port: port}
	c.service.connections = append(c.service.connections, c)
	n.life.connections[client] = c
	c.pushUsually(&c.toServer, segment{kind: dial})
}

// refuse refuses a connection to something that the scenario does not name.
func (n *node) refuse(client process.Conn) {
	r, l := n.run, n.life
	if address := client.Address(); !slices.Contains(r.refused, address) {
		r.refused = append(r.refused, address)
		n.tell(history.TimedOut, "dials %s, which the scenario does not name, and is refused", address)
	}
	r.after(2*r.plan.latency.Usual, func() {
		if n.life == l {
			client.Reset()
			n.notify()
		}
	})
}

func (n *node) wrote(sent process.Sent) {
	l := n.life
	c := l.connections[sent.Conn]
	if c == nil {
		return
	}
	if !c.isAccepted { // libpq writes at once, and TCP would hold that back
		c.early = append(c.early, sent.Data...)
	} else if len(sent.Data) > 0 {
		for _, request := range c.split(sent.Data) {
			l.outbox = append(l.outbox, outgoing{conn: c, request: request})
		}
	}
	if sent.Closed {
		l.outbox = append(l.outbox, outgoing{conn: c})
	}
}

// flush lets the process's requests leave, one by one, until a fault freezes or kills it.
func (n *node) flush() {
	l := n.life
	for n.life == l && len(l.outbox) > 0 && l.frozenUntil <= n.run.Now() {
		next := &l.outbox[0]
		if next.name() {
			n.run.strike(*next.call, beforeCall)
			continue
		}
		l.outbox = l.outbox[1:]
		next.send()
	}
}

// name makes a request a call that a story can speak of. It reports false if it is one already, or is only upkeep.
func (o *outgoing) name() bool {
	if o.call != nil || o.request == nil || o.request.Operation == "" {
		return false
	}
	o.call = new(o.conn.node.newRequestCall(o.request, o.conn))
	return true
}

func (o *outgoing) send() {
	switch {
	case o.conn.isReset:
	case o.request == nil:
		o.conn.pushUsually(&o.conn.toServer, segment{kind: finish})
	default:
		o.conn.sendRequest(o.request, o.call)
	}
}
