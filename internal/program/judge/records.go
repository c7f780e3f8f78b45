package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

type recordKey struct {
	server int
	name   string
}

// record is a key, a row or an object.
type record struct {
	servers.Named
	// visits has its reads and writes, in order.
	visits []*visit
	writes []*visit
}

// visit is a read or a write.
type visit struct {
	*request
	grant *grant
	at    moment
	// write is nil for a read.
	write *servers.Write
	// saw is the moment as of which a read saw the record, and fenced is set if it also set a fence.
	saw    moment
	fenced bool
	// uncommitted is set for a read whose transaction has set a fence, until that lands. It may never.
	uncommitted bool
}

// visit begins the account of one request's use of a record.
func (j *Judge) visit(server int, a servers.Access, kind history.Kind) (*record, *visit, history.Event) {
	j.Seen.Keys[Key(j.serverName(server), "records", a.Record.Pattern)] = true
	key := recordKey{server, a.Record.Name}
	if j.records[key] == nil {
		j.records[key] = &record{Named: a.Record}
	}
	rec := j.records[key]
	r := j.requests[a.Request]
	v := &visit{request: r, grant: r.from.grantFor(a.Record, r), at: j.next()}
	if len(rec.visits) > 0 && rec.visits[len(rec.visits)-1].from != r.from {
		j.Coverage.Meetings = 1
	}
	e := history.Event{Kind: kind, Actor: r.from.Actor, Target: uint8(server), Resource: j.resource(a.Record)}
	j.History.Setup.Resources[e.Resource].Name = rec.Name // which says more than that of its lock
	e.Version = fence.Version(len(rec.writes))
	if v.grant != nil {
		e.Grant = v.grant.id
	}
	return rec, v, e
}

// place names the record after a word, unless the statement has named it.
func place(word string, a servers.Access) string {
	if strings.HasSuffix(a.Statement, " "+a.Record.Name) {
		return ""
	}
	return word + a.Record.Name
}

func (j *Judge) read(server int, o servers.Read) {
	rec, v, e := j.visit(server, o.Access, history.Read)
	v.fenced = o.Fenced
	v.uncommitted = o.Uncommitted
	v.saw = v.at
	asOf := ""
	if missed := min(o.Missed, len(rec.writes)); missed > 0 {
		v.saw = rec.writes[len(rec.writes)-missed].at - 1
		e.Version -= fence.Version(missed)
		asOf = ", as it was " + text.Count(missed, "write") + " ago"
	}
	rec.visits = append(rec.visits, v)
	j.Tell(e, "%s reads %s%s (%s)%s", v.from.Name, rec.Name, asOf, strings.TrimSuffix(o.Statement, " "+rec.Name), j.lateness(v.grant))
}

func (j *Judge) committed(server int, o servers.Committed) {
	for _, v := range j.records[recordKey{server, o.Record.Name}].visits {
		v.uncommitted = v.uncommitted && v.request != j.requests[o.Request]
	}
}

// lateness says how long ago a grant ended, if it has.
func (j *Judge) lateness(g *grant) string {
	if g == nil {
		return ""
	}
	j.forgetPastVotes(g.lock)
	if g.ending == "" {
		return ""
	}
	return fmt.Sprintf(", %s after its lock %s %s", text.About(j.now()-g.endedAt), g.lock.Name,
		strings.Replace(g.ending, "been", "was", 1))
}

func (j *Judge) refused(server int, o servers.Refused) {
	_, v, e := j.visit(server, o.Access, history.Refused)
	e.Site = history.CommitRequest
	e.Refusal = fence.VersionConflict
	j.Coverage.Commits++
	late := j.lateness(v.grant)
	if late != "" {
		e.Refusal = fence.StaleToken
		j.Coverage.Seen[spec.StaleWriteRefused]++
	}
	j.Tell(e, "%s's %s writes nothing%s%s", v.from.Name, o.Statement, place(" to ", o.Access), late)
}

func (j *Judge) wrote(server int, o servers.Write) {
	rec, v, e := j.visit(server, o.Access, history.Wrote)
	v.write = &o
	e.Version++
	j.Coverage.Commits++
	j.accepted()
	j.Seen.Writes = true
	j.Seen.GuardedWrites = j.Seen.GuardedWrites || v.grant != nil
	j.Tell(e, "%s's %s lands%s%s", v.from.Name, o.Statement, place(" on ", o.Access), j.lateness(v.grant))

	basis := rec.basisOf(v)
	if lost := rec.replacedBy(v, basis); lost != nil {
		j.violate(invariants.NoLostUpdate, fmt.Sprintf("%s's write to %s replaced a write by %s that it had not read.",
			v.from.Name, rec.Name, other(lost.from, v.from)))
	}
	if why := rec.staleness(v, basis); why != "" {
		j.violate(invariants.NoStaleApply, fmt.Sprintf("%s's write landed on %s after %s.", v.from.Name, rec.Name, why))
	}
	rec.visits = append(rec.visits, v)
	rec.writes = append(rec.writes, v)
}

// other names a process in a sentence about another.
func other(p, subject *Process) string {
	if p != subject && p.Name == subject.Name {
		return "another life of " + p.Name
	}
	return p.Name
}

// basisOf is what a write was based on: its sender's last read that had been answered when it was sent, unless that
// was under an earlier grant. With no such read the grant stands in. It is nil if there is neither.
func (rec *record) basisOf(write *visit) *visit {
	for _, v := range slices.Backward(rec.visits) {
		if v.write != nil || v.from != write.from || v.answered == 0 || v.answered > write.sent {
			continue
		}
		// The claim of a row has seen all of that row.
		if g := write.grant; g == nil || v.grant == g || v.grant == nil && g.lock.row != rec.Name {
			return v
		}
		break
	}
	if write.grant == nil {
		return nil
	}
	return &visit{at: write.grant.made, saw: write.grant.made}
}

// replacedBy finds another process's write that a write has replaced unread.
func (rec *record) replacedBy(write, basis *visit) *visit {
	if basis == nil {
		return nil
	}
	for _, earlier := range slices.Backward(rec.writes) {
		if earlier.at <= basis.saw {
			break
		}
		if earlier.from != write.from && !earlier.write.Unchanged && overlap(earlier.write.Fields, write.write.Replaces) {
			return earlier
		}
	}
	return nil
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool { return x == y || x == servers.Whole || y == servers.Whole })
	})
}

// staleness says what makes a write stale, or is "".
func (rec *record) staleness(write, basis *visit) string {
	g := write.grant
	if g == nil {
		return ""
	}
	if g.lock.row == rec.Name && g.lock.latest != g {
		return "a newer grant had been made to " + other(g.lock.latest.holder, g.holder)
	}
	for _, v := range slices.Backward(rec.visits) {
		if v.at <= basis.at {
			break
		}
		// A writer that has set a fence is safe from whoever only looks.
		onlyLooked := basis.fenced && !basis.uncommitted && v.write == nil && !v.fenced
		if v.grant != nil && v.grant.lock == g.lock && v.grant.id > g.id && !onlyLooked && !v.uncommitted {
			return other(v.from, g.holder) + " had been there under a newer grant"
		}
	}
	return ""
}

func (j *Judge) lostWrites(server int, o servers.LostWrites) {
	rec := j.records[recordKey{server, o.Record.Name}]
	kept := len(rec.writes) - o.Count
	lost := rec.writes[kept]
	rec.writes = rec.writes[:kept]
	e := history.Event{Kind: history.Touched, Actor: lost.from.Actor, Target: uint8(server), Resource: j.resource(o.Record)}
	e.Version = fence.Version(kept)
	j.Tell(e, "%s has lost %s to %s", j.serverName(server), text.Count(o.Count, "write"), rec.Name)
	j.violate(invariants.NoLostUpdate,
		fmt.Sprintf("%s's accepted write to %s was lost when %s failed over.", lost.from.Name, rec.Name, j.serverName(server)))
}
