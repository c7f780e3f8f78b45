package program

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// fault is what one fault means for programs.
type fault struct {
	// moments are where it can strike, and atTimers says whether before a timer too.
	moments  []moment
	atTimers bool
	// perRun is how often it strikes in an average run, unless the scenario gives a rate.
	perRun float64
	ways   []way
}

// way is one variant of a fault.
type way struct {
	// words are the variant's in a step of a story.
	words string
	// act makes it happen, and returns the sentence that tells it.
	act func(*strike) string
}

func (f fault) words() (words []string) {
	for _, w := range f.ways {
		if w.words != "" {
			words = append(words, w.words)
		}
	}
	return words
}

// faultTable has every fault but those that TCP and programs lack: reorder, duplicate and alias.
var faultTable [scheduler.MaxLevers]fault

// init fills the table, whose functions lead back to it.
func init() {
	freezing := []moment{beforeCall, awaitingReply}
	before := []moment{beforeCall}
	const both = kernel.Outbound | kernel.Inbound
	faultTable = [scheduler.MaxLevers]fault{
		history.Delay:        {moments: []moment{onRequest, onReply}, perRun: 1, ways: []way{{act: delay}}},
		history.ResponseLoss: {moments: []moment{onReply}, perRun: 0.7, ways: []way{{act: loseReply}}},
		history.Crash: {moments: before, atTimers: true, perRun: 0.5, ways: []way{
			{"and restart it", kill},
			{"with SIGTERM and restart it", terminate},
		}},
		history.LeaseExpiry: {moments: freezing, atTimers: true, perRun: 1, ways: []way{{act: pauseBeyondLease}}},
		history.Stall:       {moments: freezing, atTimers: true, perRun: 0.5, ways: []way{{act: pause}}},
		history.ClockSkew: {moments: before, atTimers: true, perRun: 0.5, ways: []way{
			{"its clock jumps ahead by", jumpClock(1, "ahead")},
			{"its clock jumps back by", jumpClock(-1, "back")},
			{"its clock runs twice as fast for", driftClock(2*scheduler.TrueRate, "twice as fast")},
			{"its clock runs at half speed for", driftClock(scheduler.TrueRate/2, "at half speed")},
			{"its clock runs 10% fast for", driftClock(scheduler.TrueRate*11/10, "10% fast")},
			{"its clock runs 10% slow for", driftClock(scheduler.TrueRate*9/10, "10% slow")},
			{"its machine is suspended for", suspend},
		}},
		// Each way loses more than the one before it.
		history.Failover: {moments: before, perRun: 0.4, ways: []way{
			{story.ThatService, failOver(spec.LosesNothing, "")},
			{story.ThatService + ", losing its latest writes,", failOver(spec.LosesLatest, ", loses its latest writes,")},
			{story.ThatService + ", losing everything,", failOver(spec.LosesEverything, ", loses everything,")},
		}},
		history.Partition: {moments: before, perRun: 0.7, ways: []way{
			{"from that service", cut(both, 0, "is cut off from")},
			{"from everyone", cut(both, both, "is cut off from every server, and so from")},
			{"on the way to that service", cut(kernel.Outbound, 0, "can hear but not reach")},
			{"on the way back from that service", cut(kernel.Inbound, 0, "can reach but not hear")},
			{"on that connection alone", silence},
			{"with resets from that service", reject},
			{"on its other connections, with a reset,", resetOthers},
		}},
	}
}

func delay(s *strike) string {
	s.delay = s.wait
	return fmt.Sprintf("%s is delayed in the network for %s", s.message(), s.length())
}

func loseReply(s *strike) string {
	s.lost = true
	return s.message() + " is lost, and the connection is reset"
}

// jumpClock moves the wall clock for good. As on a real machine, the monotonic clock does not jump.
func jumpClock(sign time.Duration, direction string) func(*strike) string {
	return func(s *strike) string {
		const furthest = 50 * 365 * 24 * time.Hour
		n := s.node
		n.wallOffset = min(max(n.wallOffset+sign*s.wait, -furthest), furthest)
		s.until = n.run.Now()
		return fmt.Sprintf("%s's wall clock jumps %s by %s, %s", n.name(), direction, text.About(s.wait), s.where())
	}
}

func driftClock(rate int64, speed string) func(*strike) string {
	return func(s *strike) string {
		s.node.clock().Run(s.node.run.Now(), rate, s.wait)
		return fmt.Sprintf("%s's clocks run %s for %s", s.node.name(), speed, s.length())
	}
}

// suspend stops the process and its monotonic clock, while the wall clock goes on.
func suspend(s *strike) string {
	n := s.node
	n.clock().Run(n.run.Now(), 0, s.wait)
	n.wallOffset += s.wait
	n.life.frozenUntil = max(n.life.frozenUntil, s.until)
	return fmt.Sprintf("%s's machine is suspended for %s, %s, and its monotonic clock stops", n.name(), s.length(), s.where())
}

func pause(s *strike) string {
	l := s.node.life
	l.frozenUntil = max(l.frozenUntil, s.until)
	return fmt.Sprintf("%s is frozen for %s, %s", s.node.name(), s.length(), s.where())
}

// pauseBeyondLease freezes a process until its leases have lapsed, and then for the wait. One that has none that can
// lapse is frozen for as long as a lease would last.
func pauseBeyondLease(s *strike) string {
	r := s.node.run
	lapse := s.node.life.judged.Lapse()
	if lapse == 0 || lapse == servers.Never {
		lapse = r.later(r.plan.lease)
	}
	s.until = max(lapse, r.Now()) + s.wait
	return pause(s)
}

func kill(s *strike) string {
	s.node.end()
	s.node.startAfter(s.wait)
	return fmt.Sprintf("%s gets SIGKILL %s", s.node.name(), s.where())
}

func terminate(s *strike) string {
	s.node.life.restartAfter = s.wait
	s.node.terminate()
	return fmt.Sprintf("%s gets SIGTERM %s", s.node.name(), s.where())
}

func failOver(how spec.ServerFailover, loss string) func(*strike) string {
	return func(s *strike) string {
		s.then = func() { s.conn.service.failOver(how, s.until) }
		return fmt.Sprintf("%s fails over%s and is away for %s, %s", s.server(), loss, s.length(), s.whereOfCaller())
	}
}

// cut holds the bytes between a process and the server of its call, and those to the other servers.
func cut(toServer, toOthers kernel.Directions, verb string) func(*strike) string {
	return func(s *strike) string {
		r := s.node.run
		partition := kernel.Cut{Process: s.node.id, Server: s.conn.service.id, ToServer: toServer, ToOthers: toOthers}
		r.Cut(partition)
		r.after(s.wait, func() {
			r.Repair(partition)
			for _, to := range r.services {
				for _, c := range slices.Clone(to.connections) {
					c.deliver()
				}
			}
		})
		return fmt.Sprintf("%s %s %s for %s, from %s", s.node.name(), verb, s.server(), s.length(), s.where())
	}
}

func silence(s *strike) string {
	s.conn.silentUntil = max(s.conn.silentUntil, s.until)
	s.node.run.after(s.wait, s.conn.deliver)
	return fmt.Sprintf("The connection that carries %s goes silent for %s", s.message(), s.length())
}

// reject resets a process's connections to a server, and refuses new ones.
func reject(s *strike) string {
	n, to := s.node, s.conn.service
	n.refusedUntil[to] = max(n.refusedUntil[to], s.until)
	s.then = func() {
		for _, c := range slices.Clone(to.connections) {
			if c.node == n {
				c.abort()
			}
		}
	}
	return fmt.Sprintf("%s's connections to %s are reset, and refused for %s, from %s", n.name(), s.server(), s.length(), s.where())
}

// resetOthers resets every connection of a process but that of its call, as a proxy does to those that are idle. A lock
// that lasts as long as one of them ends, and its holder does not notice.
func resetOthers(s *strike) string {
	n := s.node
	s.until = n.run.Now()
	s.then = func() {
		for _, to := range n.run.services {
			for _, c := range slices.Clone(to.connections) {
				if c.node == n && c != s.conn {
					c.abort()
				}
			}
		}
	}
	return fmt.Sprintf("%s's other connections are reset, %s", n.name(), s.where())
}
