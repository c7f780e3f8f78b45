package program

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/program/judge"
	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

const (
	// gracePeriod is how long a process has between SIGTERM and SIGKILL, as under Kubernetes.
	gracePeriod = 30 * time.Second
	// A process that fails is restarted after firstBackoff, which doubles each time up to longestBackoff.
	firstBackoff   = time.Second
	longestBackoff = time.Minute
	// keptLines is how much of what a process printed is kept, to explain its failure.
	keptLines = 8
	// apart keeps processes from starting at one instant, when they would take the same time for a unique number.
	apart = 1013 * time.Microsecond
	// bootedApart separates the machines' monotonic clocks, whose readings mean nothing to each other.
	bootedApart = time.Hour
)

// node is a named process through all its lives, with its machine.
type node struct {
	*processPlan
	run     *run
	id      kernel.NodeID
	machine process.Machine
	// launched is the latest process. The first is made at boot, so that the processes of a run start up side by side.
	launched process.Process

	// life is nil while no process runs.
	life            *life
	lives, failures int
	// firstFailure describes the first exit that was not a success, and that nobody asked for.
	firstFailure string

	// The kernel's clock is the monotonic one. The wall clock is ahead of it by wallOffset.
	wallOffset time.Duration
	// refusedUntil is the end of a partition in which a server refuses it.
	refusedUntil map[*service]time.Duration
	// lag is what a slow link adds to each message to or from a server.
	lag map[*service]time.Duration

	// calls counts its calls on each route, and routes lists those in order.
	calls  map[route]uint32
	routes []route
}

// life is one OS process.
type life struct {
	process     process.Process
	judged      *judge.Process
	connections map[process.Conn]*connection

	// nextTimer is on the node's monotonic clock.
	nextTimer time.Duration
	// hasInput is set if something has happened that the process has not yet seen, and unseen has the requests whose
	// replies are among that.
	hasInput bool
	unseen   []*servers.Request
	// timerCounted is set once the faults at the timer that is due have been decided.
	timerCounted bool
	frozenUntil  time.Duration
	// wakeAt is the time of the event that is queued to wake it.
	wakeAt time.Duration
	// outbox has what the process has sent and that has not left it, because it froze just before.
	outbox []outgoing

	lines []string
	// terminated is set once it has been sent SIGTERM, and restartAfter is then the wait before its next life.
	terminated   bool
	restartAfter time.Duration
}

func (n *node) actor() history.Actor { return history.Actor(n.id) }

func (n *node) name() string { return n.run.plan.setup.Actors[n.id].Name }

func (n *node) clock() *scheduler.Clock { return &n.run.Nodes[n.id].Clock }

func (n *node) tell(kind history.Kind, format string, args ...any) {
	n.run.judge.Tell(history.Event{Kind: kind, Actor: n.actor()}, "%s %s", n.name(), fmt.Sprintf(format, args...))
}

// boot makes the node's machine, and schedules its first life.
func (n *node) boot() (err error) {
	r := n.run
	n.machine, err = process.NewMachine(n.name(), netip.AddrFrom4([4]byte{10, 0, 1, byte(n.id) + 1}))
	if err != nil {
		return err
	}
	for _, s := range r.services {
		for name, content := range s.Files() {
			err = errors.Join(err, n.machine.WriteFile(name, content))
		}
	}
	n.wallOffset = time.Duration(n.id) * time.Microsecond
	n.refusedUntil = map[*service]time.Duration{}
	n.lag = map[*service]time.Duration{}
	at := scheduler.Label{Actor: int32(n.id), Site: uint8(history.AtStart), Verb: uint8(story.Hold)}
	n.startAfter(time.Duration(n.id)*apart + r.Source.Choose(at, &r.plan.stagger).Wait)
	if err != nil {
		return err
	}
	return n.launch()
}

func (n *node) shutDown() error {
	if n.machine == nil {
		return nil
	}
	return n.machine.Close()
}

func (n *node) startAfter(wait time.Duration) {
	r := n.run
	if r.ending {
		return
	}
	r.after(min(wait, r.plan.scenario.Duration-r.Now()), func() {
		if !r.ending {
			n.start()
		}
	})
}

// launch makes the process of the next life, which runs none of the program's code until it is stepped.
func (n *node) launch() (err error) {
	r := n.run
	spec := n.spec
	spec.PID = process.FirstPID + 1000*int(n.id) + n.lives
	spec.Seed = scheduler.Mix(r.choices.Random, uint64(spec.PID))
	spec.Fresh = r.fresh
	n.launched, err = n.machine.Start(spec)
	return err
}

func (n *node) start() {
	r := n.run
	if n.lives > 0 {
		if err := n.launch(); err != nil {
			r.fail(err)
			return
		}
		n.tell(history.Restarted, "is started again")
	}
	n.lives++
	n.life = &life{
		process:     n.launched,
		judged:      r.judge.Started(n.actor(), n.program),
		connections: map[process.Conn]*connection{},
		nextTimer:   process.Never,
		wakeAt:      process.Never,
	}
	n.notify()
}

// exited ends a life that ended by itself. One that failed is restarted, as a supervisor would.
func (n *node) exited(code int) {
	l := n.life
	for i := range l.outbox {
		last := &l.outbox[i]
		last.name()
		last.send()
	}
	n.end()
	switch {
	case l.terminated:
		n.startAfter(l.restartAfter)
	case code != 0:
		n.run.judge.Failed(n.actor())
		n.tell(history.Died, "exits with status %d", code)
		if n.failures == 0 {
			n.firstFailure = fmt.Sprintf("%s exits with status %d%s", n.name(), code, quoteLines(l.lines))
		}
		n.startAfter(min(firstBackoff<<min(n.failures, 16), longestBackoff))
		n.failures++
	}
}

func quoteLines(lines []string) string {
	if len(lines) == 0 {
		return ", and printed nothing"
	}
	return fmt.Sprintf(", having printed %q", text.Shorten(strings.Join(lines, " | "), 800))
}

// end ends the present life, with SIGKILL if need be. What has left the process still arrives.
func (n *node) end() {
	n.life.process.Kill()
	for _, s := range n.run.services {
		for _, c := range s.connections {
			if c.node == n && c.client != nil {
				c.client = nil
				c.pushUsually(&c.toServer, segment{kind: finish})
			}
		}
	}
	n.run.judge.Ended(n.life.judged)
	n.life = nil
}

// terminate sends SIGTERM, and SIGKILL if the process outlasts its grace period.
func (n *node) terminate() {
	r, l := n.run, n.life
	if l == nil || l.terminated {
		return
	}
	l.terminated = true
	l.process.Terminate()
	n.notify()
	r.Background(max(r.Now(), l.frozenUntil)+gracePeriod, r.event(func() {
		if n.life == l {
			n.tell(history.Died, "has outlasted its grace period, and gets SIGKILL")
			n.end()
			n.startAfter(l.restartAfter)
		}
	}))
}

// objectAddress is how Python shows an object that has no text of its own. The address differs from run to run.
var objectAddress = regexp.MustCompile(` at 0x[0-9a-f]{6,}`)

func (n *node) printed(line string) {
	l := n.life
	line = objectAddress.ReplaceAllString(line, "")
	n.run.judge.Printed(l.judged, line)
	n.run.countStep(n)
	if len(l.lines) == keptLines { // the first and the last say the most
		l.lines = slices.Delete(l.lines, keptLines/2, keptLines/2+1)
	}
	l.lines = append(l.lines, line)
}
