package process

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// patience is the processor time that one step may take, and the real time that it may be blocked for.
	patience      = 10 * time.Second
	watchInterval = 100 * time.Millisecond
)

// A watch ends a step that will not end by itself. It counts processor time, so a busy machine does not alarm it.
type watch struct {
	child   *child
	began   bool
	first   time.Duration // the process's processor time at the first check
	latest  time.Duration // and at the latest
	blocked time.Duration // for how long that has not changed
}

// check is called whenever the shim has been silent for watchInterval.
func (w *watch) check() error {
	if w.child.debugged {
		return nil
	}
	used := w.child.processorTime()
	if !w.began {
		w.began = true
		w.first = used
	}
	if used == w.latest {
		w.blocked += watchInterval
	} else {
		w.blocked = 0
	}
	w.latest = used
	switch {
	case w.child.printed.flooded():
		return w.child.interrupt(printsTooMuch)
	case w.child.residentBytes() > maxMemory:
		return w.child.interrupt(fmt.Sprintf("uses more than %d GB of memory", maxMemory>>30))
	case used-w.first > patience:
		return w.child.interrupt(fmt.Sprintf("spins: it computed for %v without waiting for anything. "+
			"Simulated time passes only while a program waits, so a loop that polls must sleep", patience))
	case w.blocked > patience:
		return w.child.interrupt(fmt.Sprintf("has been blocked for %v of real time on something that is not "+
			"simulated, such as a pipe, a device or a file lock", patience))
	}
	return nil
}

const maxMemory = 4 << 30

func (c *child) processorTime() time.Duration {
	clock := int32(^c.pid()<<3 | 2) // what clock_getcpuclockid(3) returns
	var used unix.Timespec
	_ = unix.ClockGettime(clock, &used) // zero for a process that has just ended
	return time.Duration(used.Nano())
}

func (c *child) residentBytes() int64 {
	var size, resident int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", c.pid()))
	_, _ = fmt.Sscan(string(statm), &size, &resident) // zero for a process that has just ended
	return resident * int64(os.Getpagesize())
}

// interrupt asks a running process where it is. A shim answers SIGQUIT by printing its stack and exiting.
func (c *child) interrupt(cause string) error {
	_ = unix.Kill(c.pid(), cmp.Or(c.spec.Command.StackSignal, unix.SIGQUIT))
	hangUp := []unix.PollFd{{Fd: int32(c.control), Events: unix.POLLRDHUP}}
	for range 20 {
		if n, _ := unix.Poll(hangUp, int(watchInterval.Milliseconds())); n > 0 {
			break
		}
	}
	return &Error{Cause: cause}
}
