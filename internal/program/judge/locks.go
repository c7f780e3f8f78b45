package judge

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/promises"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// lock is a lock of one name, at all the servers that have it. One server is a quorum of one.
type lock struct {
	servers.Named
	row string
	// voters is how many servers can have it.
	voters int
	votes  []*vote
	// live has the grants that have not ended, and latest is the newest of all.
	live   []*grant
	latest *grant
}

// vote is one server's word that a process holds a lock.
type vote struct {
	server int
	holder *Process
	// values are those that it has had, the latest last. A holder may change it, as to count its entries.
	values   []string
	deadline time.Duration
	// claim is the request that made it.
	claim *request
	// takenBy says what removed it against its holder's will. It then still counts until its deadline.
	takenBy string
	// shortenedBy says what has brought its end forward against its holder's will. The holder still counts on the deadline.
	shortenedBy string
	// shortenedTo is then the deadline that the server has.
	shortenedTo time.Duration
}

func (v *vote) value() string { return v.values[len(v.values)-1] }

// grant is a majority of votes for one process.
type grant struct {
	id     fence.GrantID
	lock   *lock
	holder *Process
	claim  *request
	made   moment
	// release is its holder's request that ended it, if one did.
	release *request
	// ending says how it ended otherwise, as in "expired", and endedAt when.
	ending  string
	endedAt time.Duration
}

func (j *Judge) lockOf(server int, n servers.Named) *lock {
	voters := 0
	for _, s := range j.scenario.Servers {
		if slices.Contains(s.Locks, n.Pattern) {
			voters++
		}
	}
	key := n.Name
	if voters <= 1 {
		key = j.serverName(server) + " " + n.Name
	}
	if j.locks[key] == nil {
		j.locks[key] = &lock{Named: n, voters: max(voters, 1)}
	}
	return j.locks[key]
}

// present is the vote that a server has now, or nil.
func (l *lock) present(server int) *vote {
	i := slices.IndexFunc(l.votes, func(v *vote) bool { return v.server == server && v.takenBy == "" })
	if i < 0 {
		return nil
	}
	return l.votes[i]
}

func (l *lock) drop(v *vote) {
	l.votes = slices.DeleteFunc(l.votes, func(other *vote) bool { return other == v })
}

// deadline is until when a process has a majority. It is zero if it has none.
func (l *lock) deadline(p *Process) time.Duration {
	byServer := map[int]time.Duration{}
	for _, v := range l.votes {
		if v.holder == p {
			byServer[v.server] = max(byServer[v.server], v.deadline)
		}
	}
	latest := slices.Sorted(maps.Values(byServer))
	majority := l.voters/2 + 1
	if len(latest) < majority {
		return 0
	}
	return latest[len(latest)-majority]
}

func (l *lock) liveGrant(p *Process) *grant {
	if i := slices.IndexFunc(l.live, func(g *grant) bool { return g.holder == p }); i >= 0 {
		return l.live[i]
	}
	return nil
}

func (j *Judge) grantEvent(kind history.Kind, g *grant) history.Event {
	return history.Event{Kind: kind, Actor: g.holder.Actor, Grant: g.id, Resource: j.resource(g.lock.Named)}
}

func (j *Judge) held(server int, o servers.Held) {
	j.Seen.Keys[Key(j.serverName(server), "locks", o.Lock.Pattern)] = true
	l := j.lockOf(server, o.Lock)
	l.row = o.Row
	j.forgetPastVotes(l)
	r := j.requests[o.Request]
	v := l.present(server)
	switch {
	case v == nil && r == nil:
		return // it was there before the programs started
	case o.Undone && !slices.Contains(v.values, o.Value):
		j.freed(server, servers.Freed{Lock: o.Lock, Cause: servers.Lost})
		return
	case o.Undone:
		j.undoRenewal(l, v, o)
		return
	case v != nil && (r == nil || r.from == v.holder || v.value() == o.Value && !o.Overwrote && !v.holder.ended):
		j.sawRole(server, o.Request, Renewal)
		switch {
		case v.shortenedBy != "" && o.Deadline == v.shortenedTo: // only the value has changed, which tells its holder nothing
			v.values = append(v.values, o.Value)
		case r != nil && r.from != v.holder && o.Deadline < v.deadline:
			j.shorten(l, v, r, o.Deadline)
		default:
			j.renew(l, v, o)
		}
		return
	case v != nil:
		j.take(l, v, r.from.Name+" overwrote it")
	}
	j.sawRole(server, o.Request, Claim)
	// A process that claims again knows that what it had is gone.
	l.votes = slices.DeleteFunc(l.votes, func(old *vote) bool { return old.holder == r.from && old.server == server })
	j.endGrants(l, "been claimed anew")
	before := l.deadline(r.from)
	l.votes = append(l.votes, &vote{server: server, holder: r.from, values: []string{o.Value}, deadline: o.Deadline, claim: r})
	j.tellNewDeadline(l, r.from, before) // the first majority may have had a key that an earlier try left behind
	if l.deadline(r.from) > 0 && l.liveGrant(r.from) == nil {
		j.grant(l, r)
	}
}

func (j *Judge) shorten(l *lock, v *vote, r *request, deadline time.Duration) {
	by := r.from
	v.shortenedBy = by.Name + " shortened it"
	v.shortenedTo = deadline
	e := history.Event{Kind: history.TimedOut, Actor: by.Actor, Resource: j.resource(l.Named)}
	j.Tell(e, "%s shortens %s's lock %s to %s", by.Name, v.holder.Name, l.Name, text.About(deadline-j.now()))
	// To give a deadline to a lock that has none is the usual repair of SETNX and EXPIRE, and does no harm until it passes.
	if v.deadline != servers.Never {
		j.cutShort(l, v, r, "shortened")
	}
}

// undoRenewal follows a failover that has kept a lock, and lost the latest change of its deadline.
func (j *Judge) undoRenewal(l *lock, v *vote, o servers.Held) {
	server := j.serverName(v.server)
	left := "no deadline"
	if o.Deadline != servers.Never {
		left = text.About(o.Deadline-j.now()) + " left"
	}
	e := history.Event{Kind: history.TimedOut, Actor: v.holder.Actor, Resource: j.resource(l.Named)}
	j.Tell(e, "%s loses the latest change to %s's lock %s, which now has %s", server, v.holder.Name, l.Name, left)
	if o.Deadline < v.deadline {
		v.values = append(v.values, o.Value)
		v.shortenedBy = server + " lost its renewal in a failover"
		v.shortenedTo = o.Deadline
	} else {
		j.renew(l, v, o)
	}
}

func (j *Judge) renew(l *lock, v *vote, o servers.Held) {
	before := l.deadline(v.holder)
	v.shortenedBy = ""
	v.values = append(v.values, o.Value)
	v.deadline = o.Deadline
	j.tellNewDeadline(l, v.holder, before)
}

// tellNewDeadline tells of a renewal, if a process has a grant whose end has moved.
func (j *Judge) tellNewDeadline(l *lock, p *Process, before time.Duration) {
	g := l.liveGrant(p)
	if g == nil || l.deadline(p) == before {
		return
	}
	e := j.grantEvent(history.Renewed, g)
	e.Until = l.deadline(p)
	j.Tell(e, "%s's lock %s is renewed%s", p.Name, l.Name, j.lease(e.Until))
}

// lease says how long a grant has left, and notes the longest.
func (j *Judge) lease(deadline time.Duration) string {
	if deadline == servers.Never {
		return ""
	}
	j.Seen.LongestLease = max(j.Seen.LongestLease, deadline-j.now())
	return " for " + text.About(deadline-j.now())
}

func (j *Judge) grant(l *lock, claim *request) {
	j.grants++
	p := claim.from
	g := &grant{id: j.grants, lock: l, holder: p, claim: claim, made: j.next()}
	if l.latest != nil && l.latest.holder != p {
		j.Coverage.Meetings = 1
	}
	j.Seen.Grants = true
	e := j.grantEvent(history.Granted, g)
	e.Until = l.deadline(p)
	j.promise(func(c *promises.Checker) { c.NameLock(e.Resource, l.Name) })
	where := ""
	if l.voters > 1 {
		where = fmt.Sprintf(" on %d of %d servers", l.voters/2+1, l.voters)
	}
	j.Tell(e, "%s takes the lock %s%s%s", p.Name, l.Name, where, j.lease(e.Until))
	if p.ended {
		j.promise(func(c *promises.Checker) { c.Abandoned(p.Actor, e.Resource) })
	}
	for _, other := range l.live {
		taken := slices.IndexFunc(l.votes, func(v *vote) bool { return v.holder == other.holder && v.takenBy != "" })
		if !other.holder.ended && taken >= 0 {
			j.violate(invariants.SingleWriter, fmt.Sprintf("%s took %s while %s's grant had time left: %s.",
				p.Name, l.Name, other.holder.Name, l.votes[taken].takenBy))
		}
	}
	l.live = append(l.live, g)
	l.latest = g
	p.grants = append(p.grants, g)
}

func (j *Judge) freed(server int, o servers.Freed) {
	l := j.lockOf(server, o.Lock)
	j.forgetPastVotes(l)
	v := l.present(server)
	if v == nil {
		return
	}
	r := j.requests[o.Request]
	switch {
	case o.Cause == servers.Expired && v.shortenedBy != "" && j.now() < v.deadline:
		j.take(l, v, v.shortenedBy)
	case o.Cause == servers.Expired:
		l.drop(v)
		j.endGrants(l, "expired")
	case o.Cause == servers.Disconnected:
		l.drop(v)
		j.endGrants(l, "ended with its connection")
	case o.Cause == servers.Lost:
		j.take(l, v, j.serverName(server)+" lost it in a failover")
	case r.from != v.holder:
		how := "deleted"
		if l.row != "" { // an UPDATE can do it
			how = "ended"
		}
		j.take(l, v, r.from.Name+" "+how+" it")
		j.cutShort(l, v, r, how)
	case r.sent < v.claim.sent:
		j.take(l, v, "a late request of its own deleted it")
	default:
		j.sawRole(server, o.Request, Release)
		l.drop(v)
		j.release(l, r)
	}
}

func (j *Judge) dequeued(o servers.Dequeued) {
	if r := j.requests[o.Request]; r != nil {
		e := history.Event{Kind: history.TimedOut, Actor: r.from.Actor, Resource: j.resource(o.Lock)}
		j.Tell(e, "%s's place in the queue for %s has expired", r.from.Name, o.Lock.Name)
	}
}

// cutShort blames a request that has ended another's lock early. No third process need come for it. A quorum outlasts the
// loss of a vote, and a request that also writes the row that holds the lock is judged by that write.
func (j *Judge) cutShort(l *lock, v *vote, r *request, how string) {
	row := j.records[recordKey{v.server, l.row}]
	wroteRow := row != nil && slices.ContainsFunc(row.writes, func(w *visit) bool { return w.request == r })
	if l.voters == 1 && !wroteRow && !v.holder.ended && l.liveGrant(v.holder) != nil {
		j.violate(invariants.SingleWriter, fmt.Sprintf("%s %s %s while %s's grant had time left, so another could take it.",
			r.from.Name, how, l.Name, other(v.holder, r.from)))
	}
}

// take removes a vote that its holder still counts on.
func (j *Judge) take(l *lock, v *vote, how string) {
	v.takenBy = how
	kept := 0
	for _, other := range l.votes {
		if other.holder == v.holder && other.takenBy == "" {
			kept++
		}
	}
	if g := l.liveGrant(v.holder); g != nil && kept <= l.voters/2 {
		j.Tell(j.grantEvent(history.Forgotten, g), "%s's lock %s is gone, since %s", g.holder.Name, l.Name, how)
	}
}

// release ends a grant as soon as its holder has given up any of its votes.
func (j *Judge) release(l *lock, r *request) {
	l.votes = slices.DeleteFunc(l.votes, func(v *vote) bool { return v.holder == r.from && v.takenBy != "" })
	g := l.liveGrant(r.from)
	if g == nil {
		return
	}
	g.release = r
	l.live = slices.DeleteFunc(l.live, func(other *grant) bool { return other == g })
	j.Tell(j.grantEvent(history.Released, g), "%s releases %s", g.holder.Name, l.Name)
	if len(g.holder.program.Says.Done) == 0 { // its release is then the only sign that it has finished
		j.promise(func(c *promises.Checker) { c.Done(g.holder.Actor, j.resource(l.Named)) })
	}
}

// forgetPastVotes drops the votes that were taken and whose deadline has passed, which no server will report.
func (j *Judge) forgetPastVotes(l *lock) {
	for _, g := range l.live {
		if deadline := l.deadline(g.holder); deadline < j.now() {
			g.endedAt = deadline
		}
	}
	l.votes = slices.DeleteFunc(l.votes, func(v *vote) bool { return v.takenBy != "" && v.deadline <= j.now() })
	j.endGrants(l, "expired")
}

// endGrants ends those that no longer have a majority.
func (j *Judge) endGrants(l *lock, how string) {
	l.live = slices.DeleteFunc(l.live, func(g *grant) bool {
		if l.deadline(g.holder) > 0 {
			g.endedAt = 0
			return false
		}
		g.ending = how
		j.Coverage.Seen[spec.LeaseReclaimed]++
		if g.endedAt == 0 {
			g.endedAt = j.now()
		}
		j.Tell(j.grantEvent(history.Reclaimed, g), "%s's lock %s has %s", g.holder.Name, l.Name, how)
		return true
	})
}

// Lapse is when the last of a process's live grants runs out. It is zero if it has none.
func (p *Process) Lapse() (last time.Duration) {
	for _, g := range p.grants {
		if g.release == nil && g.ending == "" {
			last = max(last, g.lock.deadline(p))
		}
	}
	return last
}

// grantFor is the grant under which a request acts on a record: the latest of that record's lock that its sender had
// claimed when it was sent. It is nil if there is none, or if the sender had released it.
func (p *Process) grantFor(record servers.Named, r *request) *grant {
	for _, g := range slices.Backward(p.grants) {
		guards := g.lock.Resource == "" || g.lock.Resource == record.Resource
		if !guards || g.claim.sent > r.sent {
			continue
		}
		if g.release != nil && g.release.sent < r.sent {
			return nil
		}
		return g
	}
	return nil
}
