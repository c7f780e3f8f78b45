// Package preload runs a real server, such as PostgreSQL or Redis, on virtual time. It works on Linux.
//
// A small C library is preloaded into the server. In every process of the server the wall clock then stands
// where [Clock.Set] put it. A process can also be adopted, and then it runs only during [Process.Step]: its
// monotonic clock, its alarm and the timeouts of epoll_wait are virtual too, and its random bytes repeat.
package preload

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// The layout of struct page in library/clock.c.
const (
	offsetNow    = 0
	offsetAdopt  = 8
	offsetRandom = 16
	pageSize     = 24
)

// Clock is the virtual clock of one server.
type Clock struct {
	// Dir is a private folder for the server, which is removed when the clock is closed.
	Dir      string
	library  string
	page     *os.File
	listener *net.UnixListener
	daemon   *daemon
	// shown is the time that the page has.
	shown int64
}

// NewClock makes a clock that stands at time zero. A server that runs as another user must be given the files in Dir.
func NewClock(ctx context.Context) (*Clock, error) {
	dir, err := os.MkdirTemp("", "fencesim-server-")
	if err != nil {
		return nil, err
	}
	c := &Clock{Dir: dir, library: filepath.Join(dir, "clock.so")}
	if err := c.makeFiles(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Clock) makeFiles(ctx context.Context) (err error) {
	c.daemon, err = watchOver(c.Dir)
	if err != nil {
		return err
	}
	built, err := library(ctx, c.Dir)
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.library, built, 0o700); err != nil {
		return err
	}
	c.page, err = os.OpenFile(filepath.Join(c.Dir, "clock"), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	c.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(c.Dir, "control"), Net: "unix"})
	return errors.Join(err, c.page.Truncate(pageSize), c.Reset())
}

// env is what a server needs in its environment to run on this clock.
func (c *Clock) env() []string {
	return []string{
		"LD_PRELOAD=" + c.library,
		"FENCESIM_CLOCK=" + c.page.Name(),
		"FENCESIM_CONTROL=" + c.listener.Addr().String(),
	}
}

// Set moves the clock, forward or back, to a time since [servers.Epoch].
func (c *Clock) Set(now time.Duration) error {
	nanoseconds := servers.Epoch.Add(now).UnixNano()
	if nanoseconds == c.shown {
		return nil
	}
	c.shown = nanoseconds
	return c.store(offsetNow, nanoseconds)
}

// Reset sets the clock to zero, and takes the random stream back to its start.
func (c *Clock) Reset() error {
	return errors.Join(c.Set(0), c.store(offsetRandom, 0))
}

func (c *Clock) store(offset, value int64) error {
	_, err := c.page.WriteAt(binary.NativeEndian.AppendUint64(nil, uint64(value)), offset)
	return err
}

// Close stops the server, and removes Dir.
func (c *Clock) Close() error {
	if c.listener != nil {
		_ = c.listener.Close() // nothing is lost by closing these
	}
	if c.page != nil {
		_ = c.page.Close()
	}
	if c.daemon != nil {
		c.daemon.stop()
	}
	return os.RemoveAll(c.Dir)
}
