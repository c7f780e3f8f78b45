// Package process runs a program as a real OS process that advances only when it is stepped.
//
// The program carries a shim, which speaks the protocol of docs/process-protocol.md. Between two steps the process
// is blocked, so a freeze is the absence of steps. Its sockets are Unix sockets that lead here, and what they carry
// goes nowhere until the caller takes it there. The package knows nothing of languages, servers or faults.
//
// Machines may be used side by side. One machine, with its process and connections, is for one goroutine at a time.
package process

import (
	"errors"
	"math"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// Dir is the path at which every process sees its machine's private directory. It is also the process's TMPDIR.
const Dir = "/proc/self/fd/4"

// FirstPID is the lowest process ID that a program is told it has. Linux gives none so high to a real process.
const FirstPID = 5_000_000

// Never is the next timer of a process that has none.
const Never = time.Duration(math.MaxInt64)

// ErrRefused is returned by Process.Dial when nothing listens on the port.
var ErrRefused = errors.New("connection refused")

// A Machine is what outlives a crash: a name, an address and a private directory. It runs one process at a time.
type Machine interface {
	// Start starts a process, which runs none of the program's code before its first step.
	Start(Spec) (Process, error)
	// WriteFile puts a file in the private directory.
	WriteFile(name string, content []byte) error
	// Close kills the machine's process and removes its directory.
	Close() error
}

// A Command says how to start a program that carries a shim.
type Command struct {
	// File is the executable. It is held open, so that building the program again does not change a search under way.
	File *os.File
	Name string   // the first word of its command line
	Args []string // the words that come before Spec.Args
	// Env has the NAME=value that the shim needs, which win over Spec.Env. DefaultEnv gives way to Spec.Env.
	Env, DefaultEnv []string
	// Launcher makes its processes. If it is nil, each is started from File.
	Launcher Launcher
	// StackSignal makes the shim print its stack and exit. Zero means SIGQUIT.
	StackSignal syscall.Signal
	// Locate finds the user's own file and line in a stack that the shim printed. It may be nil.
	Locate func(stack string) string
}

// Close releases the command. None of its processes may be running.
func (c *Command) Close() error {
	if c.Launcher == nil {
		return c.File.Close()
	}
	return errors.Join(c.Launcher.Close(), c.File.Close())
}

// A Launcher makes the processes of a program that is slow to start. It is safe for concurrent use.
type Launcher interface {
	// launch makes a process that has the descriptors of the protocol, and waits for its first message.
	launch(spec *Spec, files descriptors) (osProcess, error)
	// Close ends whatever it has started.
	Close() error
}

// descriptors are what a process is given as 1 and 2, as 3 and as 4.
type descriptors struct {
	output, control, dir *os.File
	more                 []*os.File // 6 and up
	peer                 int        // simrun's own end of control
}

// An osProcess is the leader of a process group.
type osProcess interface {
	pid() int
	// wait waits for its end, and returns its exit code, or 128 plus the number of the signal that ended it.
	wait() int
}

// A Spec describes one life of a process.
type Spec struct {
	Command Command
	Args    []string
	Dir     string   // the working directory
	Env     []string // NAME=value; nothing is inherited
	Seed    uint64   // seeds all of the process's randomness
	// Preload names libraries that a Launcher may load before the process starts. They come from Output.Loaded.
	Preload []string
	PID     int  // the process ID that the program sees
	Fresh   bool // no earlier life may have run in its OS process
}

// A Clock is what a process's two clocks show. Neither moves during a step.
type Clock struct {
	Wall      time.Time
	Monotonic time.Duration // not negative, and never less than at the step before
}

// A Process is one running program.
type Process interface {
	// Step sets the clocks and runs the process until nothing in it can run. What was done to the process and its
	// connections since the last step takes effect now. After an error, which is an *Error if the program is at
	// fault, the process is dead.
	Step(Clock) (Output, error)
	// Dial opens a connection to a port on which the process listens, or returns ErrRefused.
	Dial(port int, from netip.Addr) (Conn, error)
	// Terminate delivers SIGTERM at the next step.
	Terminate()
	// Kill sends SIGKILL and waits for the end. It does nothing to a process that has ended.
	Kill()
	// Debug returns the real process ID, for a debugger. From then on a step may take any length of time.
	Debug() int
}

// An Output is what a process did in one step.
type Output struct {
	Lines     []string      // whole lines of standard output and standard error, in the order printed
	Opened    []Conn        // connections that it dialed, each of which waits for Accept or Reset
	Sent      []Sent        // in the order of the connections' IDs, at most one for each
	Listening []int         // ports on which it began to listen
	Loaded    []string      // libraries that it loaded, and that could have been loaded before it started
	Next      time.Duration // its next timer on its monotonic clock, or Never
	Exited    bool          // it has ended, and Sent closes every connection that was still open
	ExitCode  int           // 128 plus the signal's number, if a signal ended it
}

// Sent is what a process wrote to one connection in one step.
type Sent struct {
	Conn   Conn
	Data   []byte // the caller's to keep
	Closed bool   // nothing more will follow
}

// A Conn is the far end of one of a process's connections. The process notices each call at its next step.
// A call on a connection that has ended, or whose process has, does nothing.
type Conn interface {
	// ID counts a process's connections from 1.
	ID() int
	// Address is what the process dialed: "host:port" as the program spelled it, with any loopback address as localhost.
	// For anything but TCP it starts with the network, as in "udp://host:port" or "unix:///path".
	// It is empty for a connection made by Process.Dial.
	Address() string
	// Accept completes the process's dial, which blocks until then or until its own timeout.
	Accept()
	// Write delivers bytes. It never blocks, and does not keep data.
	Write(data []byte)
	// CloseWrite delivers the end of the stream, after the bytes written so far.
	CloseWrite()
	// Reset ends the connection with "connection reset by peer" or, before Accept, with "connection refused".
	Reset()
}

// An Error says that a program did something that cannot be simulated.
type Error struct {
	Process string // the machine's name
	Cause   string // what it did, and the way out; it reads on from the name
	Place   string // file:line in the user's code, if known
	Stack   string // what the process printed in its last step
}

func (e *Error) Error() string {
	if e.Place == "" {
		return e.Process + " " + e.Cause
	}
	return e.Place + ": " + e.Process + " " + e.Cause
}
