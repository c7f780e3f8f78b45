package process

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	maxConnections = 1000     // open at once
	maxSent        = 64 << 20 // bytes on one connection in one step
	// A socket's buffer counts up to 1 KB for each write, so many small writes can fill it with few bytes.
	smallestFullSocket = 200
	socketFlags        = unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC
)

// network holds the far ends of one process's connections.
type network struct {
	listener int
	poller   int // reports, edge-triggered, the connections on which something has happened
	lastID   int
	conns    map[int]*conn // those still open, by ID
	backlog  []*conn       // those with bytes that their sockets had no room for
	events   []unix.EpollEvent
}

func (n *network) open(m *machine) error {
	var err error
	n.conns = map[int]*conn{}
	n.poller, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return err
	}
	n.listener, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|socketFlags, 0)
	if err != nil {
		return err
	}
	address := m.socket(dialSocket)
	_ = unix.Unlink(address.Name) // an earlier process may have had one
	if err := unix.Bind(n.listener, address); err != nil {
		return err
	}
	return unix.Listen(n.listener, maxConnections)
}

func (n *network) close() {
	closeDescriptor(&n.listener)
	closeDescriptor(&n.poller)
	for _, c := range n.conns {
		c.close()
	}
}

// dialed takes the connection that the shim has just announced.
func (n *network) dialed(out *Output, address string) error {
	if len(n.conns) >= maxConnections {
		return &Error{Cause: fmt.Sprintf("floods the network: it has more than %d connections open, the latest to %q",
			maxConnections, address)}
	}
	fd, _, err := unix.Accept4(n.listener, socketFlags)
	if err != nil {
		return fmt.Errorf("accepting its connection to %q: %w", address, err)
	}
	c, err := n.add(fd)
	if err != nil {
		return err
	}
	c.address = address
	c.waits = true
	out.Opened = append(out.Opened, c)
	return nil
}

func (c *child) Dial(port int, from netip.Addr) (Conn, error) {
	if c.ended {
		return nil, ErrRefused
	}
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|socketFlags, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Connect(fd, c.machine.socket(fmt.Sprint(".port-", port))); err != nil {
		closeDescriptor(&fd)
		if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ECONNREFUSED) || errors.Is(err, unix.EAGAIN) {
			return nil, ErrRefused
		}
		return nil, err
	}
	dialed, err := c.network.add(fd)
	if err != nil {
		return nil, err
	}
	peer := from.As4()
	dialed.Write(peer[:])
	return dialed, nil
}

func (n *network) add(fd int) (*conn, error) {
	n.lastID++
	c := &conn{network: n, id: n.lastID, fd: fd}
	n.conns[c.id] = c
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLRDHUP | unix.EPOLLET, Fd: int32(c.id)}
	return c, unix.EpollCtl(n.poller, unix.EPOLL_CTL_ADD, fd, &event)
}

// flush sends more of what the sockets had no room for, and reports whether any of it went.
func (n *network) flush() bool {
	progress := false
	for _, c := range n.backlog {
		progress = c.flush() || progress
	}
	n.backlog = slices.DeleteFunc(n.backlog, func(c *conn) bool { return len(c.unsent) == 0 })
	return progress
}

// collect adds what the process has written to out. It reports whether a writer may be waiting for room.
func (n *network) collect(out *Output) (full bool, err error) {
	n.events = slices.Grow(n.events[:0], len(n.conns)+1)[:len(n.conns)+1]
	count, err := unix.EpollWait(n.poller, n.events, 0)
	if err != nil {
		return false, err
	}
	for _, event := range n.events[:count] {
		c := n.conns[int(event.Fd)]
		if c == nil {
			continue // closed here, but a process that is being started still has a copy of the descriptor
		}
		sent := c.collect(event.Events)
		full = full || len(sent.Data) >= smallestFullSocket
		if len(sent.Data) == 0 && !sent.Closed {
			continue
		}
		if out.add(sent) > maxSent {
			return false, &Error{Cause: fmt.Sprintf("floods the network: it wrote more than %d MB to %q at one instant",
				maxSent>>20, c.address)}
		}
	}
	return full, nil
}

// add merges sent into the step's output, and returns how much its connection has carried in the step.
func (o *Output) add(sent Sent) int {
	i, found := slices.BinarySearchFunc(o.Sent, sent.Conn.ID(), func(s Sent, id int) int {
		return cmp.Compare(s.Conn.ID(), id)
	})
	if found {
		sent.Data = append(o.Sent[i].Data, sent.Data...)
		o.Sent[i] = sent
	} else {
		o.Sent = slices.Insert(o.Sent, i, sent)
	}
	return len(sent.Data)
}
