package redis

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/text"
)

// conn is a client's connection.
type conn struct {
	server *server
	client servers.Client
	link   link
	unread []byte
	db     string

	// queued has the commands since MULTI, and is nil outside a transaction.
	queued []step
	// waiting has the requests that have arrived and are not answered. The first of them blocks, until giveUpAt.
	waiting  []step
	giveUpAt time.Duration
}

// step is a command, with the request that it came from.
type step struct {
	command
	request *servers.Request
	// script names the script that called it, if one did.
	script string
}

func (s *server) Open(client servers.Client) (servers.Conn, error) {
	l, err := s.engine.connect()
	if err != nil {
		return nil, err
	}
	c := &conn{server: s, client: client, link: l, db: "0"}
	s.conns = append(s.conns, c)
	return c, nil
}

func (c *conn) Close() error {
	s := c.server
	c.link.close()
	s.conns = slices.DeleteFunc(s.conns, func(other *conn) bool { return other == c })
	c.unblock()
	return nil
}

func (c *conn) unblock() {
	c.server.blocked = slices.DeleteFunc(c.server.blocked, func(other *conn) bool { return other == c })
}

func (c *conn) Split(data []byte) (requests []*servers.Request, err error) {
	c.unread = append(c.unread, data...)
	for len(c.unread) > 0 {
		v, err := parse(c.unread)
		if errors.Is(err, errIncomplete) && c.unread[0] == '*' {
			break
		}
		if err != nil || v.kind != '*' || len(v.words) == 0 {
			return nil, &servers.Unsupported{
				What:   fmt.Sprintf("a program sent %.30q, which is not a command in RESP", c.unread),
				WayOut: "turn TLS off in its client, and check that it dials the right server",
			}
		}
		sent := newCommand(v.words)
		request := &servers.Request{Operation: c.server.operation(sent), Shape: sent.shape(), Data: c.unread[:v.size:v.size]}
		requests = append(requests, request)
		c.unread = c.unread[v.size:]
	}
	return requests, nil
}

// operation names a command, with its first key that the scenario names. Another key may differ from run to run.
func (s *server) operation(c command) string {
	name := c[0]
	switch {
	case upkeep[name]:
		return ""
	case scripts[name]:
		name = strings.Replace(name, "EVALSHA", "EVAL", 1)
	}
	for _, key := range c.keys() {
		if _, named := servers.Find(slices.Concat(s.config.Locks, s.config.Records), key); named {
			return name + " " + key
		}
	}
	return name
}

func (c *conn) Serve(request *servers.Request) error {
	v, _ := parse(request.Data) // as Split did
	c.waiting = append(c.waiting, step{command: newCommand(v.words), request: request})
	if len(c.waiting) > 1 {
		return nil
	}
	return c.resume()
}

// resume serves the connection's requests until one blocks, and then those of the others that can now go on.
func (c *conn) resume() error {
	s := c.server
	if _, err := c.serveWaiting(); err != nil {
		return err
	}
	for i := 0; i < len(s.blocked); i++ {
		served, err := s.blocked[i].serveWaiting()
		if err != nil {
			return err
		}
		if served {
			i = -1
		}
	}
	s.sendPushes()
	return nil
}

func (s *server) sendPushes() {
	for _, c := range s.conns {
		if messages := c.link.pushed(); len(messages) > 0 {
			c.client.Send(nil, messages)
		}
	}
}

// serveWaiting reports whether it has answered anything.
func (c *conn) serveWaiting() (served bool, err error) {
	for len(c.waiting) > 0 {
		next := c.waiting[0]
		var reply []byte
		if c.queued == nil && next.blocksFor() > 0 {
			reply, err = c.tryBlocking(next.command)
		} else {
			reply, err = c.link.exchange(next.command)
		}
		if err != nil || reply == nil {
			return served, err
		}
		c.unblock()
		c.waiting = c.waiting[1:]
		served = true
		if err := c.account(next, reply); err != nil {
			return served, err
		}
		c.client.Send(next.request, reply)
		if next.command[0] == "QUIT" { // some clients wait for the server to close
			c.waiting = nil
			c.client.Close()
			return true, c.Close()
		}
	}
	return served, nil
}

// tryBlocking executes a blocking command inside a transaction, where it answers at once. It returns nil if the command
// has found nothing and has time left.
func (c *conn) tryBlocking(blocking command) ([]byte, error) {
	s := c.server
	if !slices.Contains(s.blocked, c) {
		s.blocked = append(s.blocked, c)
		c.giveUpAt = s.now + min(blocking.blocksFor(), servers.Never-s.now)
		if err := c.fixStreamPositions(blocking); err != nil {
			return nil, err
		}
	}
	_, began := c.link.exchange(command{"MULTI"})
	queued, sent := c.link.exchange(blocking)
	replies, executed := c.link.exchange(command{"EXEC"})
	reply, wasQueued := bytes.CutPrefix(replies, []byte("*1\r\n"))
	if err := errors.Join(began, sent, executed); err != nil || !wasQueued {
		return queued, err
	}
	if v, _ := parse(reply); len(v.words) == 0 && s.now < c.giveUpAt {
		return nil, nil
	}
	return reply, nil
}

// fixStreamPositions replaces each "$" of an XREAD, which means "after what is there now", with what that is.
func (c *conn) fixStreamPositions(read command) error {
	if read[0] != "XREAD" {
		return nil
	}
	streams := read[read.option("STREAMS", 1)+1:]
	keys, positions := streams[:len(streams)/2], streams[len(streams)/2:]
	for i, key := range keys {
		if positions[i] != "$" {
			continue
		}
		last, err := c.server.ask(c.db, "XREVRANGE", key, "+", "-", "COUNT", "1")
		if err != nil {
			return err
		}
		positions[i] = append(last.words, "0-0")[0]
	}
	return nil
}

// account follows the state of the connection, and has the server observe what a request has executed.
func (c *conn) account(served step, data []byte) error {
	s := c.server
	data = afterPushes(data)
	reply, _ := parse(data) // with CLIENT REPLY OFF there is none
	name := served.command[0]
	isOptional := upkeep[name] && !served.isTracking()
	if name == "WAIT" || reply.isError() && !isOptional && s.engine.lacks(reply.text()) {
		return unsupported(name, reply)
	}
	executed := []step{served}
	switch {
	case name == "MULTI" && !reply.isError():
		c.queued = []step{}
		return nil
	case name == "DISCARD":
		c.queued = nil
		return nil
	case name == "EXEC":
		executed = c.queued
		c.queued = nil
		if len(reply.words) == 0 && (reply.kind == '_' || bytes.HasPrefix(data, []byte("*-"))) || reply.isError() {
			s.observeAborted(c.db, executed)
			return nil
		}
	case c.queued != nil:
		c.queued = append(c.queued, served)
		return nil
	case reply.isError() && !scripts[name]:
		return nil
	case name == "SELECT":
		c.db = served.command[1]
	case served.isTracking() && s.expiries == nil:
		s.expiries = expiries{}
	}
	expanded, err := s.expandScripts(executed)
	if err != nil {
		return err
	}
	if scripts[name] && !reply.isError() {
		s.observeUnreached(c.db, served, expanded)
	}
	return s.observe(c.db, expanded, reply)
}

func unsupported(name string, reply value) error {
	if name == "WAIT" {
		return &servers.Unsupported{What: "a program sent WAIT, and replicas are not simulated",
			WayOut: "leave it out under test, and set failover: durable"}
	}
	return &servers.Unsupported{
		What:   fmt.Sprintf("the embedded Redis cannot serve %s: %q", name, text.Shorten(reply.text(), 120)),
		WayOut: "set real: true, to use redis-server",
	}
}

// expandScripts puts the commands that scripts have called in the place of the first script.
func (s *server) expandScripts(steps []step) ([]step, error) {
	isScript := func(st step) bool { return scripts[st.command[0]] }
	first := slices.IndexFunc(steps, isScript)
	if first < 0 {
		return steps, nil
	}
	called, err := s.engine.scriptCommands()
	var inner []step
	for _, c := range called {
		inner = append(inner, step{command: c, request: steps[first].request, script: steps[first].request.Operation})
	}
	return slices.Insert(slices.DeleteFunc(steps, isScript), first, inner...), err
}
