package process

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fencesim/fencesim/internal/program/lockstep"
)

// A child is a Process.
type child struct {
	machine  *machine
	spec     Spec
	os       osProcess
	ended    bool
	debugged bool

	control  int    // the socket to the shim
	outgoing []byte // messages that go with the next step
	incoming []byte // what the shim has said that is not yet handled
	printed  printed
	network  network
}

func (m *machine) Start(spec Spec) (Process, error) {
	if m.current != nil {
		m.current.Kill()
	}
	c := &child{machine: m, spec: spec, control: -1, network: network{listener: -1, poller: -1}}
	if err := c.start(); err != nil {
		c.release()
		return nil, fmt.Errorf("starting %s: %w", m.name, err)
	}
	c.outgoing = fmt.Appendf(nil, "start %d %d %s %s\n", spec.Seed, spec.PID, m.address, m.name)
	m.current = c
	lockstep.Join(c.pid())
	return c, nil
}

// newControlSocket returns simrun's end and the shim's.
func newControlSocket() (ours int, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, nil, err
	}
	return pair[0], os.NewFile(uintptr(pair[1]), "control"), nil
}

func (c *child) start() (err error) {
	var theirs *os.File
	c.control, theirs, err = newControlSocket()
	if err != nil {
		return err
	}
	defer func() { _ = theirs.Close() }()
	if err := c.printed.open(); err != nil {
		return err
	}
	if err := c.network.open(c.machine); err != nil {
		return err
	}
	launch := execute
	if launcher := c.spec.Command.Launcher; launcher != nil {
		launch = launcher.launch
	}
	c.os, err = launch(&c.spec, descriptors{output: c.printed.file, control: theirs, dir: c.machine.dir, peer: c.control})
	return err
}

func (c *child) pid() int { return c.os.pid() }

func (c *child) Debug() int {
	c.debugged = true
	return c.pid()
}

func (c *child) Terminate() {
	c.outgoing = fmt.Appendf(c.outgoing, "signal %d\n", unix.SIGTERM)
}

func (c *child) Kill() {
	if c.ended {
		return
	}
	if _, isReusable := c.os.(*reusable); !isReusable {
		c.reap()
	}
	c.ended = true
	c.release()
}

// reap kills the process with whatever it started, and returns its exit code.
func (c *child) reap() int {
	_ = unix.Kill(-c.pid(), unix.SIGKILL) // it may have ended by itself
	c.ended = true
	return c.os.wait()
}

func (c *child) release() {
	closeDescriptor(&c.control)
	c.printed.close()
	c.network.close()
	if p, isReusable := c.os.(*reusable); isReusable {
		p.endLife()
	}
}

func (c *child) Step(clock Clock) (Output, error) {
	if c.ended {
		return Output{}, fmt.Errorf("%s was stepped after it had ended", c.machine.name)
	}
	out, err := c.step(clock)
	if err != nil {
		err = c.explain(err)
	}
	if err != nil && !c.ended {
		c.reap()
	}
	if c.ended {
		c.release()
	}
	return out, err
}

func (c *child) step(clock Clock) (Output, error) {
	var out Output
	watch := watch{child: c}
	// A socket holds only so much. While one is full, the process runs again at the same instant.
	for again := true; again; {
		c.network.flush()
		c.outgoing = fmt.Appendf(c.outgoing, "step %d %d\n", clock.Wall.UnixNano(), int64(clock.Monotonic))
		lockstep.Send(c.control, c.outgoing)
		c.outgoing = c.outgoing[:0]
		if err := c.await(&out, &watch); err != nil {
			return out, err
		}
		full, err := c.network.collect(&out)
		if err != nil {
			return out, err
		}
		again = !out.Exited && (c.network.flush() || full)
	}
	lines, err := c.printed.lines(out.Exited)
	out.Lines = lines
	return out, err
}

// await handles the shim's messages until the process is idle or has ended.
func (c *child) await(out *Output, watch *watch) error {
	_, isReusable := c.os.(*reusable)
	for {
		message, err := c.receive(watch)
		if errors.Is(err, io.EOF) {
			out.Exited = true
			out.Next = Never
			out.ExitCode = c.reap()
			return nil
		}
		if err != nil {
			return err
		}
		verb, argument, _ := strings.Cut(message, " ")
		number, notNumber := strconv.ParseInt(argument, 10, 64)
		switch {
		case message == "idle never":
			out.Next = Never
			return nil
		case verb == "idle" && notNumber == nil:
			out.Next = time.Duration(number)
			return nil
		case verb == "exit" && notNumber == nil && isReusable:
			c.ended = true
			out.Exited = true
			out.Next = Never
			out.ExitCode = int(number)
			return nil
		case verb == "listen" && notNumber == nil:
			out.Listening = append(out.Listening, int(number))
		case verb == "loaded":
			out.Loaded = append(out.Loaded, argument)
		case verb == "dial":
			if err := c.network.dialed(out, argument); err != nil {
				return err
			}
		case verb == "unsupported":
			return &Error{Cause: argument}
		default:
			return &Error{Cause: fmt.Sprintf("wrote %.80q to descriptor 3, which belongs to simrun", message)}
		}
	}
}

// receive returns the shim's next message.
func (c *child) receive(watch *watch) (string, error) {
	for {
		if line, rest, ok := bytes.Cut(c.incoming, []byte("\n")); ok {
			c.incoming = rest
			return string(line), nil
		}
		var buffer [512]byte
		if len(c.incoming) > 16*len(buffer) {
			return "", &Error{Cause: fmt.Sprintf("wrote %.80q to descriptor 3, which belongs to simrun", c.incoming)}
		}
		n, err := lockstep.Receive(c.control, buffer[:], watchInterval)
		switch {
		case errors.Is(err, lockstep.ErrSilent):
			if err := watch.check(); err != nil {
				return "", err
			}
		case err != nil:
			return "", err
		default:
			c.incoming = append(c.incoming, buffer[:n]...)
		}
	}
}

// explain completes the error that ends a process.
func (c *child) explain(err error) error {
	var fault *Error
	if !errors.As(err, &fault) {
		return fmt.Errorf("running %s: %w", c.machine.name, err)
	}
	fault.Process = c.machine.name
	if fault.Stack == "" {
		fault.Stack = c.printed.tail()
	}
	if c.spec.Command.Locate != nil {
		fault.Place = c.spec.Command.Locate(fault.Stack)
	}
	return fault
}

func closeDescriptor(fd *int) {
	if *fd >= 0 {
		_ = unix.Close(*fd) // nothing is buffered in a socket or a poller that closing could lose
		*fd = -1
	}
}
