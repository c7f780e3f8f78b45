package postgres

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// change is a row that a statement has written or, if it has no ID, has looked at.
type change struct {
	Table    string
	ID       string
	Old, New row

	table  *table
	answer *answer
}

func (ch *change) record() servers.Named {
	if ch.New == nil {
		return ch.table.recordOf(ch.Old)
	}
	return ch.table.recordOf(ch.New)
}

func (a *answer) access(record servers.Named) servers.Access {
	name := "COMMIT" // of a trigger that was deferred
	if a.statement != nil {
		name = a.statement.name()
	}
	return servers.Access{Request: a.request, Record: record, Statement: name}
}

// note takes in a row that watch.sql has told of.
func (c *conn) note(a *answer, told *change) {
	tables := c.server.tables
	i := slices.IndexFunc(tables, func(t *table) bool { return t.name == told.Table })
	switch {
	case i < 0:
	case told.ID == "":
		told.table = tables[i]
		name := told.record().Name
		a.seen = append(slices.DeleteFunc(a.seen, func(earlier *change) bool { return earlier.record().Name == name }), told)
	default:
		told.table = tables[i]
		a.written = append(a.written, told)
		c.uncommitted = append(c.uncommitted, told)
	}
}

// columns lists those that a write has set, whether or not it changed them.
func (ch *change) columns() (set []string) {
	if ch.Old == nil || ch.New == nil {
		return []string{servers.Whole}
	}
	for _, column := range slices.Sorted(maps.Keys(ch.New)) {
		if _, assigned := ch.assignments()[column]; assigned || !bytes.Equal(ch.Old[column], ch.New[column]) {
			set = append(set, column)
		}
	}
	return set
}

func (ch *change) assignments() map[string]bool {
	if ch.answer.statement == nil {
		return nil
	}
	return ch.answer.statement.assignments[ch.table.bare]
}

func (t *table) isFence(column string) bool { return slices.Contains(t.fences, column) }

// write is what a change has done to its record's data. It has no Fields if it set only fences.
func (ch *change) write() servers.Write {
	t := ch.table
	w := servers.Write{Access: ch.answer.access(ch.record()), Fields: slices.DeleteFunc(ch.columns(), t.isFence)}
	w.Unchanged = t.data(ch.Old) == t.data(ch.New)
	w.Replaces = slices.DeleteFunc(slices.Clone(w.Fields), func(column string) bool { return !ch.assignments()[column] })
	if ch.New == nil {
		w.Replaces = w.Fields
	}
	return w
}

// completed works out what a statement has read, given the tag with which it ended.
func (c *conn) completed(a *answer, tag string) {
	s := c.server
	switch verb, _, _ := strings.Cut(strings.TrimSuffix(tag, "\x00"), " "); verb {
	case "CREATE", "ALTER", "DROP", "GRANT", "REVOKE", "DO":
		s.altered = true
		s.exclusive = true
	case "LOCK", "TRUNCATE":
		s.exclusive = true
	}
	if _, writesLeases := a.statement.assignments[s.leaseTable]; writesLeases {
		c.reads = append(c.reads, servers.Unnamed{Key: "a row of " + s.leaseTable})
	}
	for _, t := range s.tables {
		written := slices.DeleteFunc(slices.Clone(a.written), func(ch *change) bool { return ch.table != t })
		switch {
		case a.rows > 0 && len(written) > 0:
			for _, ch := range written {
				fenced := slices.ContainsFunc(ch.columns(), t.isFence)
				c.reads = append(c.reads, servers.Read{Access: a.access(ch.record()), Fenced: fenced})
			}
		case a.rows > 0:
			for _, ch := range slices.DeleteFunc(a.returned(t), a.showsNoData) {
				c.reads = append(c.reads, servers.Read{Access: a.access(ch.record()), Missed: s.missedBy(ch)})
			}
		case len(written) == 0 && a.statement.table == t.bare:
			c.foundNothing(a, t)
		}
	}
}

// showsNoData reports whether a statement such as SELECT 1 FROM orders WHERE id = 7 FOR UPDATE has told its sender nothing
// of a row but that it is there: it asks for constants and keys alone, and its conditions name no data either.
func (a *answer) showsNoData(seen *change) bool {
	s, t := a.statement, seen.table
	if s.at(0) != "select" || s.table != t.bare {
		return false
	}
	isData := func(token string) bool {
		_, isColumn := seen.New[unquote(token)]
		return isColumn && !slices.Contains(t.key, unquote(token))
	}
	return s.selectsOnly(t.key) && !slices.ContainsFunc(s.tokens, isData)
}

// returned picks, of the rows of a table that a statement has looked at, those that it returned.
func (a *answer) returned(t *table) []*change {
	seen := slices.DeleteFunc(slices.Clone(a.seen), func(ch *change) bool { return ch.table != t })
	if len(seen) <= a.rows {
		return seen
	}
	values := a.values
	if named, ok := a.statement.compared(t.key[0], a.arguments); ok {
		values = [][]byte{named}
	}
	return slices.DeleteFunc(seen, func(ch *change) bool {
		key := plain(ch.New[t.key[0]])
		return !slices.ContainsFunc(values, func(value []byte) bool { return asKey(value) == key || string(value) == key })
	})
}

// asKey is a value from the wire as the text of a primary key. It may be in binary, as an integer or a UUID.
func asKey(value []byte) string {
	if utf8.Valid(value) && !bytes.ContainsFunc(value, unicode.IsControl) {
		return string(value)
	}
	switch len(value) {
	case 2:
		return strconv.Itoa(int(int16(binary.BigEndian.Uint16(value))))
	case 4:
		return strconv.Itoa(int(int32(binary.BigEndian.Uint32(value))))
	case 8:
		return strconv.FormatInt(int64(binary.BigEndian.Uint64(value)), 10)
	case 16:
		digits := hex.EncodeToString(value)
		return strings.Join([]string{digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]}, "-")
	}
	return string(value)
}

// missedBy is how many writes have landed since the version of a row that a statement saw.
func (s *server) missedBy(seen *change) int {
	data := seen.table.data(seen.New)
	versions := s.versions[seen.record().Name]
	for i, version := range slices.Backward(versions) {
		if version == data {
			return len(versions) - 1 - i
		}
	}
	return 0 // it is the transaction's own
}

// foundNothing is for a statement that names a row by its key, and has neither returned nor written it.
func (c *conn) foundNothing(a *answer, t *table) {
	var parts []string
	for _, column := range t.key {
		value, ok := a.statement.compared(column, a.arguments)
		if !ok {
			return
		}
		parts = append(parts, asKey(value))
	}
	access := a.access(t.record(strings.Join(parts, ":")))
	versions := c.server.versions[access.Record.Name]
	isAbsent := len(versions) == 0 || versions[len(versions)-1] == ""
	assigned := slices.Collect(maps.Keys(a.statement.assignments[t.bare]))
	switch a.statement.verb {
	case "SELECT":
		if isAbsent {
			c.reads = append(c.reads, servers.Read{Access: access})
		}
	case "UPDATE", "DELETE":
		if a.statement.verb == "DELETE" || len(slices.DeleteFunc(assigned, t.isFence)) > 0 {
			c.reads = append(c.reads, servers.Refused{Access: access})
		}
	}
}

// followFences marks this step's reads of the records whose fences the transaction has set and not committed, and
// returns a Committed for each earlier one whose fence has now landed.
func (c *conn) followFences(isOver bool) (committed []servers.Observation) {
	hasFence := func(read servers.Access, hasLanded bool) bool {
		return slices.ContainsFunc(c.uncommitted, func(ch *change) bool {
			isFence := ch.record().Name == read.Record.Name && slices.ContainsFunc(ch.columns(), ch.table.isFence)
			return isFence && c.server.committed[ch.ID] == hasLanded
		})
	}
	c.fencedReads = slices.DeleteFunc(c.fencedReads, func(read servers.Access) bool {
		if hasFence(read, true) {
			committed = append(committed, servers.Committed{Access: read})
			return true
		}
		return false
	})
	for i, o := range c.reads {
		if read, isRead := o.(servers.Read); isRead && hasFence(read.Access, false) {
			read.Uncommitted = true
			c.reads[i] = read
			c.fencedReads = append(c.fencedReads, read.Access)
		}
	}
	if isOver {
		c.fencedReads = nil
	}
	return committed
}

// report tells the judge what the connection has done in a step: the locks that it took, its writes, its reads, and the
// locks that it freed.
func (c *conn) report() error {
	s := c.server
	var landed []*change
	var writes, held, freed []servers.Observation
	if len(c.uncommitted) > 0 {
		if _, err := s.query(""); err != nil { // which brings the notifications of a commit
			return err
		}
	}
	isOver := !c.inTransaction && len(c.expected) == 0
	committed := c.followFences(isOver)
	c.uncommitted = slices.DeleteFunc(c.uncommitted, func(ch *change) bool {
		w, hasLanded := ch.write(), s.committed[ch.ID]
		delete(s.committed, ch.ID)
		switch {
		case hasLanded && len(w.Fields) > 0:
			writes = append(writes, w)
			s.versions[w.Record.Name] = append(s.versions[w.Record.Name], ch.table.data(ch.New))
		case isOver && len(w.Fields) > 0:
			writes = append(writes, servers.Refused{Access: w.Access})
		}
		if hasLanded {
			landed = append(landed, ch)
		}
		return hasLanded || isOver
	})
	var err error
	if !c.inTransaction || landed != nil {
		held, freed, err = s.changesOfLeases(c.latest, landed)
	}
	locked, unlocked, failed := s.changesOfAdvisoryLocks(c)
	s.observe(held, committed, writes, c.reads, freed, unlocked, locked)
	c.reads = nil
	return errors.Join(err, failed)
}
