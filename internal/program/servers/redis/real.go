package redis

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/fencesim/fencesim/internal/program/lockstep"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/program/servers/preload"
)

// realServer is redis-server, which runs only when it is stepped.
type realServer struct {
	clock   *preload.Clock
	process *preload.Process
	// monitor is told of every command, which is how those of scripts are seen.
	monitor *realLink
	// fromScripts has the lines of the monitor that tell of such commands.
	fromScripts []string
}

type realLink struct {
	engine *realServer
	socket *preload.Socket
}

func startReal(ctx context.Context) (engine, error) {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		return nil, &servers.Missing{Program: "redis-server", Install: "sudo apt-get install redis-server"}
	}
	clock, err := preload.NewClock(ctx)
	if err != nil {
		return nil, err
	}
	e := &realServer{clock: clock}
	if err := e.start(ctx, program); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *realServer) socketPath() string { return filepath.Join(e.clock.Dir, "redis") }

func (e *realServer) start(ctx context.Context, program string) error {
	cmd := exec.Command(program, "--port", "0", "--unixsocket", e.socketPath(), "--dir", e.clock.Dir, "--save", "",
		"--jemalloc-bg-thread", "no") // it would sleep until a virtual time, which is in the real past, and so spin
	err := e.clock.Start(ctx, cmd, syscall.SIGKILL, func() (err error) {
		e.monitor, err = e.dial()
		return err
	})
	if err != nil {
		return err
	}
	e.process, err = e.clock.Adopt(cmd.Process.Pid, e.monitor.socket, command{"MONITOR"}.encode())
	return err
}

func (e *realServer) dial() (*realLink, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: e.socketPath(), Net: "unix"})
	if err != nil {
		return nil, err
	}
	socket, err := preload.Take(conn)
	if err != nil {
		return nil, err
	}
	return &realLink{e, socket}, nil
}

func (e *realServer) connect() (link, error) {
	lockstep.Join(e.process.PID)
	return e.dial()
}

func (e *realServer) setTime(now time.Duration) error { return e.clock.Set(now) }

func (e *realServer) lacks(string) bool { return false }

func (e *realServer) close() error {
	if e.monitor != nil {
		e.monitor.close()
	}
	if e.process != nil {
		e.process.Release()
	}
	return e.clock.Close()
}

// quotedWord is an argument in a line of the monitor, such as: +1767225600.000000 [0 lua] "get" "k"
var quotedWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func (e *realServer) scriptCommands() (called []command, err error) {
	for _, line := range e.fromScripts {
		words := quotedWord.FindAllString(line, -1)
		for i := range words {
			words[i], err = strconv.Unquote(words[i])
			if err != nil {
				return nil, err
			}
		}
		called = append(called, newCommand(words))
	}
	e.fromScripts = nil
	return called, nil
}

func (l *realLink) exchange(commands ...command) (reply []byte, err error) {
	e := l.engine
	var unsent []byte
	for _, c := range commands {
		unsent = append(unsent, c.encode()...)
	}
	reply = []byte{}
	var monitored []byte
	// A socket holds only so much, so the server is stepped until a step moves little.
	for moved := preload.FullSocket; len(unsent) > 0 || moved >= preload.FullSocket; {
		before := len(reply) + len(monitored)
		unsent = l.socket.Offer(unsent)
		if err := e.process.Step(); err != nil {
			return nil, err
		}
		if e.process.Exited {
			return nil, errors.New("redis-server has exited")
		}
		reply = l.socket.Drain(reply)
		monitored = e.monitor.socket.Drain(monitored)
		moved = len(reply) + len(monitored) - before
	}
	for line := range strings.Lines(string(monitored)) {
		if source, words, _ := strings.Cut(line, "]"); strings.HasSuffix(source, " lua") {
			e.fromScripts = append(e.fromScripts, words)
		}
	}
	return reply, nil
}

func (l *realLink) pushed() []byte { return l.socket.Drain(nil) }

func (l *realLink) close() { l.socket.HangUp() }
