// Package servers says what a server must do to take part in a run of programs.
// Each system has a package of its own below this one.
//
// A run has one thread of control. Every method returns only when the server has
// done all that it can do at the present virtual time, and a server calls its
// [Run] and [Client] only from inside such a method, in an order that repeats.
package servers

import (
	"context"
	"time"

	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

// Epoch is the date at which every run begins. All times here are true time since then.
var Epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Start starts a server. Each job starts its own, and uses it for many runs.
// An error about the scenario is a [*spec.Error], and a missing program a [*Missing].
type Start func(ctx context.Context, config Config) (Server, error)

// Config is what a server is started from.
type Config struct {
	Spec spec.Server
	// Host is the name that programs dial, the same in every run and every job.
	Host string
	// Dir is an empty private folder with a short path. It is removed after Close.
	Dir string
	// Progress tells the user of something slow, such as a first build.
	Progress func(message string)
}

// Server is one started server.
type Server interface {
	// Access says how programs reach it. It never changes.
	Access() Access
	// Reset begins a run: no connections, the state that setup left, and the time zero.
	Reset(run Run) error
	// Open makes a connection. It is called when the client dials, and must not yet change what others see.
	Open(client Client) (Conn, error)
	// Advance moves the server's clock forward to now, and fires the timers that are due.
	// It is called before any method that acts at a later time than the last did.
	Advance(now time.Duration) error
	// NextTimer is when the server next acts by itself, or [Never]. The expiry of a grant counts.
	NextTimer() time.Duration
	// Failures lists the ways in which it can fail.
	Failures() []Failure
	// Fail makes it fail in one of those ways. The run has reset every connection, and has
	// called Close on each. It refuses new ones for a while, and then the server is back.
	Fail(how Failure) error
	// Query answers a check of `finally`, as text. It is called after the run, and is not observed.
	Query(query string) (string, error)
	// Close stops it, and leaves nothing running.
	Close() error
}

// Access says how programs reach a server.
type Access struct {
	// Addresses are the "host:port" pairs that lead to it.
	Addresses []string
	// Variables are the values of ${SERVER.NAME}: at least url and addr.
	Variables map[string]string
	// Env is added to every program's environment, such as SSL_CERT_FILE.
	Env map[string]string
}

// Failure is a way in which a server fails. Its text stands in stories.
type Failure string

// The failures.
const (
	// Durable keeps all that was committed.
	Durable Failure = "durable"
	// Lossy is a failover that loses the latest writes.
	Lossy Failure = "lossy"
	// Empty is a restart that loses everything.
	Empty Failure = "empty"
)

// Run is the run, as a server sees it.
type Run interface {
	// Observe tells the judge what has just happened at the server.
	Observe(o Observation)
	// HowLong chooses how long the work for a request takes.
	HowLong(r *Request, d dist.Dist) time.Duration
	// Which chooses one of several named answers to a request. The first is the usual one.
	Which(r *Request, names []string) int
}

// Process numbers the processes of the programs from 0. It stays the same across a restart.
type Process int

// Client is the far end of a connection.
type Client interface {
	Process() Process
	// Address is the one of [Access.Addresses] that was dialled.
	Address() string
	// Send puts bytes on the wire. They answer the request to, or with nil are a push.
	// Sends in a row for one request travel together. The server may reuse data afterwards.
	Send(to *Request, data []byte)
	// Close closes the server's side, after what has been sent. [Conn.Close] is not called then.
	Close()
}

// Conn is the server's end of a connection.
type Conn interface {
	// Split is given bytes at the moment that the client writes them, and returns the requests that
	// they complete. It keeps a copy of the rest, and must not change what other clients see. A layer
	// that must be undone to read requests, such as TLS, may answer its handshake here with [Client.Send].
	Split(data []byte) ([]*Request, error)
	// Serve is given each of those requests when it arrives, in order. One that blocks is answered later.
	Serve(r *Request) error
	// Close says that the client's close, or a reset, has arrived. Requests not yet served never will be.
	Close() error
}

// Request is one message from a client.
type Request struct {
	// Operation names it in stories, such as "SET lock:orders:7" or "UPDATE orders". It must not
	// hold what differs between runs or toolchains, such as a token, since a saved story finds it by this name.
	Operation string
	// Greeting marks what only sets up a connection, such as HELLO. No fault aims at it, and stories leave it out.
	Greeting bool
	// Data is for the server's own use.
	Data []byte

	// The run sets the rest when Split returns.

	// ID counts the requests of a run from 1, in the order that they were sent.
	ID      RequestID
	Process Process
	SentAt  time.Duration
}

// Missing is the error of a server whose program is not installed.
type Missing struct {
	Program string
	// Install is the command that installs it.
	Install string
}

func (m *Missing) Error() string {
	return m.Program + " is not installed; install it with: " + m.Install
}

// Unsupported is the error of a request that the server cannot simulate. The verdict is "cannot tell".
type Unsupported struct {
	What   string
	WayOut string
}

func (u *Unsupported) Error() string { return u.What + "; " + u.WayOut }
