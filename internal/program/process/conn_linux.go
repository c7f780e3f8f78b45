package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A conn is a Conn.
//
// A Unix socket reports "connection reset by peer" only if its peer is closed with bytes unread. So a conn looks at
// the last byte that the process wrote without taking it from the socket, and Reset needs no help from any shim.
type conn struct {
	network *network
	id      int
	fd      int // negative once closed
	address string
	waits   bool // the shim waits for one byte that accepts the connection

	seen        int    // bytes in the socket that have been reported already: 0 or 1
	readClosed  bool   // the process has ended its stream
	unsent      []byte // what the socket had no room for
	writeClosed bool   // the end of the stream follows unsent
}

func (c *conn) ID() int         { return c.id }
func (c *conn) Address() string { return c.address }
func (c *conn) Reset()          { c.close() }

func (c *conn) Accept() {
	if c.waits {
		c.waits = false
		c.Write([]byte{'+'})
	}
}

func (c *conn) Write(data []byte) {
	c.Accept()
	if c.fd < 0 || c.writeClosed || len(data) == 0 {
		return
	}
	if len(c.unsent) == 0 {
		data = data[c.send(data):]
		if len(data) > 0 {
			c.network.backlog = append(c.network.backlog, c)
		}
	}
	c.unsent = append(c.unsent, data...)
}

func (c *conn) CloseWrite() {
	c.Accept()
	c.writeClosed = true
	c.flush()
}

// send returns how much of data has been dealt with. Bytes for a socket that the process has closed are dropped.
func (c *conn) send(data []byte) int {
	n, err := unix.SendmsgN(c.fd, data, nil, nil, unix.MSG_NOSIGNAL)
	if errors.Is(err, unix.EAGAIN) {
		return 0
	}
	if err != nil {
		return len(data)
	}
	return n
}

// flush sends what it can of unsent, and reports whether that was anything.
func (c *conn) flush() bool {
	if c.fd < 0 {
		return false
	}
	n := 0
	if len(c.unsent) > 0 {
		n = c.send(c.unsent)
		c.unsent = c.unsent[n:]
	}
	if c.writeClosed && len(c.unsent) == 0 {
		_ = unix.Shutdown(c.fd, unix.SHUT_WR) // the process may have closed its end
	}
	return n > 0
}

// collect returns what the process has done to the connection, given the poller's events for it.
func (c *conn) collect(events uint32) Sent {
	sent := Sent{Conn: c}
	if queued, _ := unix.IoctlGetInt(c.fd, unix.SIOCINQ); queued > c.seen {
		data := make([]byte, queued)
		if queued > 1 {
			_, _ = unix.Read(c.fd, data[:queued-1]) // the bytes are there, and nobody else reads them
		}
		_, _, _ = unix.Recvfrom(c.fd, data[queued-1:], unix.MSG_PEEK)
		sent.Data = data[c.seen:]
		c.seen = 1
	}
	if events&unix.EPOLLRDHUP != 0 && !c.readClosed {
		c.readClosed = true
		sent.Closed = true
	}
	if events&unix.EPOLLHUP != 0 {
		_, _ = unix.Read(c.fd, make([]byte, 1)) // both streams have ended in order, so this is no reset
		c.close()
	}
	return sent
}

func (c *conn) close() {
	if c.fd < 0 {
		return
	}
	closeLastCopy(&c.fd)
	c.unsent = nil
	delete(c.network.conns, c.id)
}

// closeLastCopy closes a socket, and waits until no copy is left. A child that is being started has a copy of every
// descriptor, which would delay the effect of closing. A poller lists a socket until its last copy is closed.
func closeLastCopy(fd *int) {
	const pause = 100 * time.Microsecond
	poller, _ := unix.EpollCreate1(unix.EPOLL_CLOEXEC) // without one, there is nothing to wait on
	defer closeDescriptor(&poller)
	_ = unix.EpollCtl(poller, unix.EPOLL_CTL_ADD, *fd, &unix.EpollEvent{})
	closeDescriptor(fd)
	for range patience / pause {
		watched, _ := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", poller))
		if !bytes.Contains(watched, []byte("tfd:")) {
			return
		}
		time.Sleep(pause)
	}
}
