package preload

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// patience is how long, in real time, a process may take over one step.
const patience = 2 * time.Minute

// Process is an adopted process of a server. It sleeps except during [Process.Step].
type Process struct {
	// NextTimer is when it next wants a step though nothing arrives, or [servers.Never].
	NextTimer time.Duration
	// Signalled says that in its last step it signalled another process, which may now want a step.
	Signalled bool
	// Exited says that it has ended.
	Exited bool
	PID    int

	control net.Conn
}

// Adopt takes control of a process when it next calls epoll_wait. The function wake must make it do so, by
// sending it a request. It may take a step to have that request answered.
func (c *Clock) Adopt(pid int, wake func() error) (*Process, error) {
	if err := c.store(offsetAdopt, int64(pid)); err != nil {
		return nil, err
	}
	if err := errors.Join(wake(), c.listener.SetDeadline(time.Now().Add(patience))); err != nil {
		return nil, err
	}
	control, err := c.listener.Accept()
	if err != nil {
		return nil, fmt.Errorf("the server did not come under the virtual clock: %w", err)
	}
	p := &Process{PID: pid, control: control}
	return p, p.awaitReport()
}

// Step lets the process run until it has nothing to do at the clock's present time.
func (p *Process) Step() error {
	if p.Exited {
		return nil
	}
	// If the process has died, the report says so.
	_, _ = p.control.Write([]byte{0})
	return p.awaitReport()
}

// awaitReport reads a struct report of library/clock.c.
func (p *Process) awaitReport() error {
	if err := p.control.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	var report [16]byte
	_, err := io.ReadFull(p.control, report[:])
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("the server has been busy with one request for %v of real time", patience)
	}
	p.NextTimer = servers.Never
	if err != nil {
		p.Exited = true
		p.Signalled = true // it may have, on its way out
		return p.control.Close()
	}
	if next := int64(binary.NativeEndian.Uint64(report[:8])); next != 0 {
		p.NextTimer = time.Unix(0, next).Sub(servers.Epoch)
	}
	p.Signalled = binary.NativeEndian.Uint64(report[8:]) != 0
	return nil
}

// Signal sends the process a signal, which it acts on in its next step.
func (p *Process) Signal(signal os.Signal) error {
	found, err := os.FindProcess(p.PID)
	if err != nil {
		return err
	}
	return errors.Join(found.Signal(signal), found.Release())
}

// FullSocket is the fewest bytes that can fill a socket. A step that moves fewer has not been held up by one.
const FullSocket = 16 << 10

// HangUp closes a socket at once, even if a process that is being started has a copy of it.
func HangUp(socket *net.UnixConn) {
	_ = socket.CloseWrite() // the other side may have closed already
	_ = socket.Close()
}

// Release lets the process run freely again.
func (p *Process) Release() {
	_ = p.control.Close() // it is closed already if the process has exited
}
