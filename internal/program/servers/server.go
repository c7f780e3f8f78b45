// Package servers says what a server must do to take part in a run of programs. Each system has a package below it.
//
// A run has one thread of control. Every method returns only when the server has done all that it can do at the present
// virtual time, and a server calls its [Run] and [Client] only from inside such a method, in an order that repeats.
package servers

import (
	"bytes"
	"context"
	"io"
	"math"
	"os"
	"time"

	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/textfile"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

// Epoch is the date at which every run begins. All times here are true time since then.
var Epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Never is the time of what does not happen.
const Never = time.Duration(math.MaxInt64)

// Start starts a server. Each job has its own, and uses it for many runs.
type Start func(ctx context.Context, config Config) (Server, error)

// Config is what a server is started from.
type Config struct {
	spec.Server
	// Build builds a Go program as a simulated process.
	Build func(dir, pkg string) (process.Command, error)
	// Expand fills in the variables of a value.
	Expand func(value string) string
}

// Error is a mistake at one of the server's keys.
func (c *Config) Error(key string, cause error) error {
	return &spec.Error{Key: "servers." + c.Name + "." + key, Cause: cause.Error()}
}

// Server is one started server.
type Server interface {
	// Files are what every process needs in its private directory to talk to it.
	Files() map[string][]byte
	// Reset begins a run: no connections, the state that setup left, and the time zero.
	Reset(run Run) error
	// Open makes a connection.
	Open(client Client) (Conn, error)
	// Advance moves the server's clock forward, and fires the timers that are due. It is called at each NextTimer,
	// and before any method that acts at a later time than the last did.
	Advance(now time.Duration) error
	// NextTimer is when the server next acts by itself, or [Never]. The expiry of a lock counts.
	NextTimer() time.Duration
	// Fail makes it fail over. The run has closed every connection, and refuses new ones until a moment.
	Fail(how spec.ServerFailover, until time.Duration) error
	// Query answers a check of `finally`, as text. It is called after the run, and is not observed.
	Query(query string) (string, error)
	// Close stops it, and leaves nothing running.
	Close() error
}

// Run is the run, as a server sees it.
type Run interface {
	// Observe tells the judge what has just happened at the server.
	Observe(o Observation)
	// Work calls done when the server's work on a request is over, after a time that is drawn from takes.
	Work(r *Request, takes dist.Dist, done func())
	// Choose picks one of several named answers to a request. The first is the usual one.
	Choose(r *Request, names []string) int
}

// Client is the far end of a connection.
type Client interface {
	// Port is the one that was dialled.
	Port() int
	// Send puts bytes on the wire. They answer the request to, or with nil are sent of the server's own accord. The
	// server may reuse data afterwards.
	Send(to *Request, data []byte)
	// Close closes the server's side, after what has been sent. [Conn.Close] is not called then.
	Close()
}

// Conn is the server's end of a connection.
type Conn interface {
	// Split is given bytes at the moment that the client writes them, and returns the requests that they complete. It
	// keeps a copy of the rest, and must not change what other clients see.
	Split(data []byte) ([]*Request, error)
	// Serve is given each of those requests when it arrives, in order. One that blocks is answered later.
	Serve(r *Request) error
	// Close says that the client's close, or a reset, has arrived. Requests not yet served never will be.
	Close() error
}

// Request is one message from a client.
type Request struct {
	// Operation names it in stories, such as "SET lock:orders:7" or "UPDATE orders". It should not hold what differs
	// between runs, such as a token, since a saved story finds it by this name. It is empty for upkeep of the connection,
	// such as HELLO, at which no fault aims.
	Operation string
	// Shape is the same for requests that differ only in their arguments, such as the text of a statement or a script.
	Shape string
	// Data is its bytes, after any encryption has been undone.
	Data []byte
}

// Upkeep is what a server answers when it sends bytes that only keep a connection going, and that nobody asked for.
var Upkeep = &Request{}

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
	What, WayOut string
}

func (u *Unsupported) Error() string { return u.What + "; " + u.WayOut }

// Defaults has the methods of a server that has no files or timers, and loses nothing when it fails.
type Defaults struct{}

// Files implements [Server].
func (Defaults) Files() map[string][]byte { return nil }

// NextTimer implements [Server].
func (Defaults) NextTimer() time.Duration { return Never }

// Fail implements [Server].
func (Defaults) Fail(spec.ServerFailover, time.Duration) error { return nil }

// ReadText reads one of the user's files of statements.
func ReadText(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	decoded, err := io.ReadAll(textfile.Decode(bytes.NewReader(content)))
	return string(decoded), err
}
