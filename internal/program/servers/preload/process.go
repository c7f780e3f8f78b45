package preload

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/fencesim/fencesim/internal/program/lockstep"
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

	control *Socket
}

// Adopt takes control of a process when it next calls epoll_wait. It sends a short request to make it do so.
// It may take a step to have that request answered.
func (c *Clock) Adopt(pid int, socket *Socket, request []byte) (*Process, error) {
	if err := c.store(offsetAdopt, int64(pid)); err != nil {
		return nil, err
	}
	socket.send(request)
	if err := c.listener.SetDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	accepted, err := c.listener.AcceptUnix()
	if err != nil {
		return nil, fmt.Errorf("the server did not come under the virtual clock: %w", err)
	}
	control, err := Take(accepted)
	if err != nil {
		return nil, err
	}
	p := &Process{PID: pid, control: control}
	return p, p.awaitReport()
}

// Step lets the process run until it has nothing to do at the clock's present time.
func (p *Process) Step() error {
	if p.Exited {
		return nil
	}
	p.control.send([]byte{0})
	return p.awaitReport()
}

// awaitReport reads a struct report of library/clock.c.
func (p *Process) awaitReport() error {
	var report [16]byte
	err := p.control.receive(report[:])
	if errors.Is(err, lockstep.ErrSilent) {
		return fmt.Errorf("the server has been busy with one request for %v of real time", patience)
	}
	p.NextTimer = servers.Never
	if err != nil {
		p.Exited = true
		p.Signalled = true // it may have, on its way out
		p.Release()
		return nil //nolint:nilerr // it is for the caller to say whether the process may end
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

// Release lets the process run freely again.
func (p *Process) Release() { p.control.HangUp() }
