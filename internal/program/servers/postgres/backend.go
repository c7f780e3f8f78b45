package postgres

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"
	"syscall"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/fencesim/fencesim/internal/program/lockstep"
	"github.com/fencesim/fencesim/internal/program/servers/preload"
)

// backend is one process of the server, logged in as the programs' role.
type backend struct {
	*preload.Process
	socket *preload.Socket
	// parameters are those that it reported when it started.
	parameters map[string]string
	// unsent is what its socket has had no room for, and unread the part of a message that it has sent.
	unsent, unread []byte
}

// message is a whole message of the protocol, after the first of a connection.
type message []byte

func (m message) kind() byte   { return m[0] }
func (m message) body() []byte { return m[5:] }

// cutMessage takes the first message from a buffer. It is nil if that is not whole.
func cutMessage(buffer *[]byte) message {
	if len(*buffer) < 5 {
		return nil
	}
	size := 1 + max(int64(binary.BigEndian.Uint32((*buffer)[1:])), 4)
	if int64(len(*buffer)) < size {
		return nil
	}
	m := (*buffer)[:size:size]
	*buffer = (*buffer)[size:]
	return m
}

func encode(messages ...pgproto3.Message) (data []byte) {
	for _, m := range messages {
		data, _ = m.Encode(data) // only a message of gigabytes cannot be encoded
	}
	return data
}

// borrowBackend takes an idle backend, or starts one.
func (s *server) borrowBackend() (*backend, error) {
	if last := len(s.idle) - 1; last >= 0 {
		b := s.idle[last]
		s.idle = s.idle[:last]
		lockstep.Join(b.PID)
		return b, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	session, err := s.connect(ctx, "app", "app")
	if err != nil {
		return nil, err
	}
	taken, err := session.Hijack()
	if err != nil {
		return nil, err
	}
	conn, ok := taken.Conn.(*net.UnixConn)
	if !ok {
		return nil, fmt.Errorf("the server was reached over a %T", taken.Conn)
	}
	socket, err := preload.Take(conn)
	if err != nil {
		return nil, err
	}
	b := &backend{socket: socket, parameters: taken.ParameterStatuses}
	b.Process, err = s.clock.Adopt(int(taken.PID), socket, encode(&pgproto3.Sync{}))
	if err != nil {
		return nil, err
	}
	_, _, err = b.run()
	return b, err
}

// run steps the backend until it has nothing to do. It returns what that has sent, and whether it signalled another.
func (b *backend) run() (messages []message, signalled bool, err error) {
	for moved := preload.FullSocket; moved >= preload.FullSocket && !b.Exited; {
		before := len(b.unread) - len(b.unsent)
		b.unsent = b.socket.Offer(b.unsent)
		if err := b.Step(); err != nil {
			return nil, false, err
		}
		signalled = signalled || b.Signalled
		b.unread = b.socket.Drain(b.unread)
		moved = len(b.unread) - len(b.unsent) - before
	}
	for m := cutMessage(&b.unread); m != nil; m = cutMessage(&b.unread) {
		messages = append(messages, m)
	}
	return messages, signalled, nil
}

// exchange sends messages of our own, which must not wait for anything.
func (b *backend) exchange(sent ...pgproto3.Message) ([]message, error) {
	b.unsent = append(b.unsent, encode(sent...)...)
	messages, _, err := b.run()
	return messages, err
}

// recycle ends a backend's session as a disconnection would, and keeps the backend if that has left it as new.
func (s *server) recycle(b *backend) error {
	if _, err := b.exchange(&pgproto3.CopyFail{}, &pgproto3.Query{String: "ROLLBACK"}, &pgproto3.Sync{}); err != nil {
		return err
	}
	replies, err := b.exchange(&pgproto3.Query{String: "ROLLBACK"}, &pgproto3.Query{String: "DISCARD ALL"})
	if err != nil {
		return err
	}
	isDiscarded := func(m message) bool { return m.kind() == 'C' && string(m.body()) == "DISCARD ALL\x00" }
	if !b.Exited && slices.ContainsFunc(replies, isDiscarded) {
		s.idle = append(s.idle, b)
		return nil
	}
	if !b.Exited {
		err = errors.Join(b.Signal(syscall.SIGTERM), b.Step())
	}
	b.close()
	return err
}

func (b *backend) close() {
	b.socket.HangUp()
	b.Release()
}
