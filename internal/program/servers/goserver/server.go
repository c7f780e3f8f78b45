// Package goserver runs a server that is written in Go as one more simulated process.
package goserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/spec"
)

// bootTime is how long before a run begins that the server is started. It must be listening by then.
const bootTime = 10 * time.Second

// Server is a Go program that listens on a port.
type Server struct {
	servers.Defaults
	// Printed, if set, is given each line that the server prints, and the request that it was serving or nil.
	Printed func(line string, serving *servers.Request) error

	name    string
	port    int
	spec    process.Spec
	machine process.Machine
	// process is nil while the server is away after a failure.
	process process.Process
	// now is negative until the run begins. next is the process's next timer, on the same scale.
	now, next time.Duration
	conns     map[process.Conn]*conn
	// lines has the last that it printed.
	lines []string
}

// Start starts a server of the user's own.
func Start(_ context.Context, config servers.Config) (servers.Server, error) {
	command, err := config.Build(config.Dir, config.Go)
	if err != nil {
		return nil, config.Error("go", err)
	}
	started := process.Spec{Command: command, Dir: config.Dir}
	for _, arg := range config.Args {
		started.Args = append(started.Args, config.Expand(arg))
	}
	for _, name := range slices.Sorted(maps.Keys(config.Env)) {
		started.Env = append(started.Env, name+"="+config.Expand(config.Env[name]))
	}
	return New(config, started), nil
}

// New returns a server that runs a built program.
func New(config servers.Config, started process.Spec) *Server {
	started.PID = process.FirstPID - 1
	return &Server{name: config.Name, port: config.Port, spec: started}
}

// Reset implements [servers.Server].
func (s *Server) Reset(servers.Run) (err error) {
	if err := s.Close(); err != nil {
		return err
	}
	s.machine, err = process.NewMachine(s.name, netip.AddrFrom4([4]byte{10, 0, 0, 1}))
	if err != nil {
		return err
	}
	s.now = -bootTime
	s.spec.Seed = 0
	if err := errors.Join(s.start(), s.Advance(0)); err != nil {
		return err
	}
	probe, err := s.process.Dial(s.port, clientAddress)
	if err != nil {
		return fmt.Errorf("nothing listens on port %d, %s after the server was started; set port%s", s.port, bootTime, s.lastLines())
	}
	probe.CloseWrite()
	return s.step(nil)
}

// clientAddress is where every connection seems to come from.
var clientAddress = netip.AddrFrom4([4]byte{10, 0, 0, 2})

func (s *Server) start() (err error) {
	s.spec.Seed++
	s.conns = map[process.Conn]*conn{}
	s.lines = nil
	s.process, err = s.machine.Start(s.spec)
	if err != nil {
		s.next = servers.Never
		return err
	}
	return s.step(nil)
}

func (s *Server) lastLines() string {
	if len(s.lines) == 0 {
		return ""
	}
	return fmt.Sprintf(". It printed %q", text.Shorten(strings.Join(s.lines, " | "), 800))
}

// step runs the process, and passes on what it has sent.
func (s *Server) step(serving *servers.Request) error {
	const keptLines = 8
	s.next = servers.Never
	out, err := s.process.Step(process.Clock{Wall: servers.Epoch.Add(s.now), Monotonic: s.now + bootTime})
	if err != nil {
		return err
	}
	s.lines = append(s.lines, out.Lines...)
	s.lines = s.lines[max(len(s.lines)-keptLines, 0):]
	switch {
	case out.Exited:
		return fmt.Errorf("the server exited with status %d%s", out.ExitCode, s.lastLines())
	case len(out.Opened) > 0:
		return &servers.Unsupported{
			What:   "the server dialled " + out.Opened[0].Address(),
			WayOut: "a server can only be dialled; give it a store of its own, in memory or under TMPDIR",
		}
	case out.Next != process.Never:
		s.next = out.Next - bootTime
	}
	for _, line := range out.Lines {
		if s.Printed != nil {
			err = errors.Join(err, s.Printed(line, serving))
		}
	}
	for _, sent := range out.Sent {
		if c := s.conns[sent.Conn]; c != nil {
			c.passOn(sent)
		}
	}
	return err
}

// Advance implements [servers.Server].
func (s *Server) Advance(now time.Duration) error {
	for s.next <= now {
		s.now = max(s.next, s.now)
		if err := s.wake(); err != nil {
			return err
		}
	}
	s.now = now
	return nil
}

func (s *Server) wake() error {
	if s.process == nil {
		return s.start()
	}
	return s.step(nil)
}

// Now is the time in the run.
func (s *Server) Now() time.Duration { return s.now }

// NextTimer implements [servers.Server].
func (s *Server) NextTimer() time.Duration { return s.next }

// Fail implements [servers.Server]. It kills the process. The next finds only the files that this one wrote.
func (s *Server) Fail(_ spec.ServerFailover, until time.Duration) error {
	if s.process == nil {
		s.next = max(s.next, until)
		return nil
	}
	s.process.Kill()
	s.process = nil
	s.next = until
	return nil
}

// Query implements [servers.Server].
func (s *Server) Query(query string) (string, error) {
	if !strings.HasPrefix(query, "GET /") {
		return "", errors.New("give a request of HTTP, such as GET /state")
	}
	asker := &asker{}
	c, err := s.Open(asker)
	if c == nil && err == nil { // it is starting after a failure
		err = s.Advance(s.now + bootTime)
		if err == nil {
			c, err = s.Open(asker)
		}
	}
	if c == nil || err != nil {
		return "", cmp.Or(err, errors.New("it refuses connections"))
	}
	request := &servers.Request{Data: []byte(query + " HTTP/1.0\r\n\r\n")}
	if err := c.Serve(request); err != nil {
		return "", err
	}
	_, body, _ := strings.Cut(string(asker.reply), "\r\n\r\n")
	return strings.TrimSpace(body), c.Close()
}

// asker is the client of a query.
type asker struct{ reply []byte }

func (a *asker) Port() int                            { return 0 }
func (a *asker) Send(_ *servers.Request, data []byte) { a.reply = append(a.reply, data...) }
func (a *asker) Close()                               {}

// Close implements [servers.Server].
func (s *Server) Close() error {
	machine := s.machine
	s.machine = nil
	if machine == nil {
		return nil
	}
	return machine.Close()
}
