package preload

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"

	"github.com/fencesim/fencesim/internal/program/lockstep"
)

// Socket is a connection to a server that runs only when it is stepped.
type Socket struct {
	// descriptor is negative once it is closed.
	descriptor int
}

// Take takes a connection over, and closes it. Go's poller would wake a thread for each of the server's replies.
func Take(conn *net.UnixConn) (*Socket, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	s := &Socket{}
	controlled := raw.Control(func(descriptor uintptr) { s.descriptor, err = unix.FcntlInt(descriptor, unix.F_DUPFD_CLOEXEC, 0) })
	if err := errors.Join(controlled, err, conn.Close()); err != nil {
		return nil, err
	}
	return s, nil
}

// Drain appends to buffer what can be read without waiting.
func (s *Socket) Drain(buffer []byte) []byte {
	var chunk [4096]byte
	for count := len(chunk); count == len(chunk); {
		count, _ = unix.Read(s.descriptor, chunk[:]) // there is nothing more, for now or for good
		buffer = append(buffer, chunk[:max(count, 0)]...)
	}
	return buffer
}

// Offer writes as much of data as can be written without waiting, and returns the rest.
// Nothing is left if the other side has closed.
func (s *Socket) Offer(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	count, err := unix.SendmsgN(s.descriptor, data, nil, nil, unix.MSG_NOSIGNAL)
	switch {
	case errors.Is(err, unix.EAGAIN):
		return data
	case err != nil:
		return nil
	}
	return data[count:]
}

// HangUp closes the socket at once, even if a process that is being started has a copy of it.
func (s *Socket) HangUp() {
	if s.descriptor >= 0 {
		_ = unix.Shutdown(s.descriptor, unix.SHUT_WR) // the other side may have closed already
		_ = unix.Close(s.descriptor)
		s.descriptor = -1
	}
}

func (s *Socket) send(message []byte) { lockstep.Send(s.descriptor, message) }

// receive waits for one short message, which always comes whole.
func (s *Socket) receive(message []byte) error {
	_, err := lockstep.Receive(s.descriptor, message, patience)
	return err
}
