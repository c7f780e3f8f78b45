package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/program/judge"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// route is what a process's calls are counted by. A timer has no service.
type route struct{ operation, service string }

func (r route) String() string {
	if r.service == "" {
		return r.operation
	}
	return r.operation + " to " + r.service
}

// call is a request or a timer of one process, as a story names it.
type call struct {
	route
	// statement is the request in the user's own words, for the sentences that tell of it.
	statement string
	// role is zero if it is not known, or for a timer.
	role judge.Role
	node *node
	// conn is nil for a timer.
	conn *connection
	// nth counts the process's earlier calls on the route, over all its lives.
	nth uint32
}

// pushOperation names, as the reply to it, whatever a server sends of its own accord.
const pushOperation = "subscription"

// moment is where in a call a choice is made.
type moment uint8

const (
	// beforeCall: the process has made the request, which has not yet left; or its timer is due.
	beforeCall moment = iota
	onRequest
	onReply
	// awaitingReply: the reply has arrived, and the process has not yet seen it.
	awaitingReply
)

func (m moment) site() history.Site {
	if m == beforeCall {
		return history.BeforeCall
	}
	return history.UserRequest
}

func (c call) label(verb story.Verb, m moment) scheduler.Label {
	return scheduler.Label{
		Actor:     int32(c.node.id),
		Nth:       c.nth,
		Site:      uint8(m.site()),
		Verb:      uint8(verb),
		Reply:     m == onReply || m == awaitingReply,
		Operation: c.operation,
		Service:   c.service,
	}
}

// newRequestCall names a request by its role and its key or table, as in "write orders:7", if its role is known.
func (n *node) newRequestCall(r *servers.Request, conn *connection) call {
	p := n.run.plan
	operation := r.Operation
	role := p.roles[judge.KindOf(conn.service.index, r)]
	if role != 0 && !p.spelledOut[operation] {
		_, object, _ := strings.Cut(operation, " ")
		operation = strings.TrimSpace(role.String() + " " + object)
	}
	c := n.newCall(operation, conn)
	c.statement = r.Operation
	c.role = role
	return c
}

// newCall numbers the next call of an operation.
func (n *node) newCall(operation string, conn *connection) call {
	c := call{route: route{operation: operation}, statement: operation, node: n, conn: conn}
	player := n.run.choices.Player
	if conn != nil && (player == nil || !player.AnyService(operation)) {
		c.service = conn.service.spec.Name
	}
	c.nth = n.calls[c.route]
	if c.nth == 0 {
		n.routes = append(n.routes, c.route)
	}
	n.calls[c.route]++
	return c
}

func (n *node) busiestCall() string {
	if len(n.routes) == 0 {
		return n.name()
	}
	return n.name() + "'s " + slices.MaxFunc(n.routes, func(a, b route) int { return cmp.Compare(n.calls[a], n.calls[b]) }).String()
}
