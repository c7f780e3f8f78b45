// Package web has the servers that speak HTTP/1.1, with or without TLS: routes, and an object store.
package web

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// HTTPSPort is open on every such server, beside its own.
const HTTPSPort = 443

// request is an HTTP request, read whole.
type request struct {
	*http.Request
	body []byte
	// sent is what the run knows it by.
	sent *servers.Request
	conn *conn
}

// handler is what tells one kind of server from another.
type handler interface {
	// operation names a request for stories.
	operation(*request) (string, error)
	// serve answers it, now or later.
	serve(*request) error
}

// listener has what every such server does with connections.
type listener struct {
	servers.Defaults
	config  servers.Config
	handler handler
	tls     *tls.Config
	run     servers.Run
	now     time.Duration
	conns   []*conn
}

func (l *listener) start(config servers.Config, h handler) (err error) {
	l.config = config
	l.handler = h
	l.tls, err = newTLSConfig(append([]string{config.Name}, config.Hosts...))
	return err
}

func (l *listener) reset(run servers.Run) {
	l.run = run
	l.now = 0
	for _, c := range slices.Clone(l.conns) {
		c.end()
	}
}

func (l *listener) Advance(now time.Duration) error {
	l.now = now
	return nil
}

func (l *listener) Close() error {
	l.reset(nil)
	return nil
}

func (l *listener) Open(client servers.Client) (servers.Conn, error) {
	c := &conn{listener: l, client: client, parsed: map[*servers.Request]*request{}}
	if l.config.HTTPS || client.Port() == HTTPSPort {
		c.session = newSession(l.tls)
	}
	l.conns = append(l.conns, c)
	return c, nil
}

type conn struct {
	listener *listener
	client   servers.Client
	// session is nil without TLS.
	session *session
	unread  []byte
	// parsed has the requests that have not yet arrived.
	parsed map[*servers.Request]*request
	// continued is set once the request that is being read has been told to send its body.
	continued, ended bool
}

func (c *conn) end() {
	c.ended = true
	if c.session != nil {
		c.session.stop()
	}
	c.listener.conns = slices.DeleteFunc(c.listener.conns, func(other *conn) bool { return other == c })
}

func (c *conn) Close() error {
	c.end()
	return nil
}

func (c *conn) Split(data []byte) (requests []*servers.Request, err error) {
	if c.session != nil {
		data = c.session.decrypt(data)
		c.send(servers.Upkeep, nil)
	}
	c.unread = append(c.unread, data...)
	for {
		r, size, err := c.read()
		if r == nil || err != nil {
			return requests, err
		}
		r.sent = &servers.Request{Data: c.unread[:size:size]}
		r.sent.Operation, err = c.listener.handler.operation(r)
		if err != nil {
			return nil, err
		}
		c.unread = c.unread[size:]
		c.continued = false
		c.parsed[r.sent] = r
		requests = append(requests, r.sent)
	}
}

// read returns the first request that is whole, and its size.
func (c *conn) read() (*request, int, error) {
	notHTTP := &servers.Unsupported{
		What:   fmt.Sprintf("a program sent %.30q, which is not HTTP/1.1", c.unread),
		WayOut: "set https: true if it uses TLS, and let its client fall back from HTTP/2",
	}
	if len(c.unread) > 0 && (c.unread[0] < 'A' || c.unread[0] > 'Z') {
		return nil, 0, notHTTP
	}
	if !bytes.Contains(c.unread, []byte("\r\n\r\n")) {
		return nil, 0, nil
	}
	rest := bytes.NewReader(c.unread)
	buffered := bufio.NewReader(rest)
	parsed, err := http.ReadRequest(buffered)
	if err != nil || parsed.ProtoMajor != 1 {
		return nil, 0, notHTTP
	}
	body, err := io.ReadAll(parsed.Body)
	if err != nil { // more is to come
		if parsed.Header.Get("Expect") != "" && !c.continued {
			c.continued = true
			c.send(servers.Upkeep, []byte("HTTP/1.1 100 Continue\r\n\r\n"))
		}
		return nil, 0, nil //nolint:nilerr // it is read again when it is longer
	}
	return &request{Request: parsed, body: body, conn: c}, len(c.unread) - rest.Len() - buffered.Buffered(), nil
}

func (c *conn) Serve(sent *servers.Request) error {
	r := c.parsed[sent]
	delete(c.parsed, sent)
	return c.listener.handler.serve(r)
}

func (c *conn) send(to *servers.Request, data []byte) {
	if c.session != nil {
		data = c.session.encrypt(data)
	}
	if len(data) > 0 {
		c.client.Send(to, data)
	}
}

// reply answers a request, unless its sender has gone.
func (r *request) reply(status int, header http.Header, body []byte) {
	if r.conn.ended {
		return
	}
	response := http.Response{
		StatusCode:    status,
		ProtoMajor:    1,
		ProtoMinor:    1,
		Request:       r.Request,
		Header:        header,
		Close:         r.Close,
		ContentLength: int64(len(body)),
		Body:          io.NopCloser(bytes.NewReader(body)),
	}
	var data bytes.Buffer
	_ = response.Write(&data) // a Buffer takes every write
	r.conn.send(r.sent, data.Bytes())
	r.finish()
}

// finish follows the last byte of a reply. It closes the connection if the request asked for that.
func (r *request) finish() {
	if r.Close {
		r.conn.client.Close()
		r.conn.end()
	}
}
