package postgres

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// lease is a row of the scenario's `leases` query.
type lease struct {
	resource, value string
	// deadline is the first time at which the query no longer returns it.
	deadline time.Duration
}

const (
	// grain is that of the server's clock.
	grain = time.Microsecond
	// longestLease is the length beyond which a lease counts as having no end.
	longestLease = 100 * 24 * time.Hour
)

// liveLeases has the value of each resource's lease at a time.
func (s *server) liveLeases(at time.Duration) (map[string]string, error) {
	if err := s.clock.Set(at); err != nil {
		return nil, err
	}
	rows, err := s.query(s.config.Leases)
	live := map[string]string{}
	for _, row := range rows {
		if _, twice := live[row[0]]; twice {
			err = &servers.Unsupported{
				What:   "the query of leases returns two rows for " + strconv.Quote(row[0]),
				WayOut: "its first column must name a resource, which has one live grant at most",
			}
		}
		live[row[0]] = strings.Join(row[1:], " ")
	}
	return live, errors.Join(err, s.clock.Set(s.now))
}

// hasNewCommits reports whether a transaction that wrote anything has ended since the last call.
func (s *server) hasNewCommits() (bool, error) {
	rows, err := s.query("SELECT txid_current_snapshot()")
	if err != nil {
		return false, err
	}
	isNew := rows[0][0] != s.snapshot
	s.snapshot = rows[0][0]
	return isNew, nil
}

// findDeadline sees whether a lease still ends when it did. If not, it asks the query at later and later times, and then
// halves the time in which the lease ends.
func (s *server) findDeadline(l *lease) (err error) {
	isLive := func(at time.Duration) bool {
		live, failed := s.liveLeases(at)
		value, ok := live[l.resource]
		err = cmp.Or(err, failed)
		return ok && value == l.value && err == nil
	}
	if end := min(l.deadline, s.now+longestLease); end > s.now && isLive(end-grain) && isLive(end) == (end < l.deadline) {
		return err
	}
	low := s.now.Truncate(grain)
	high := low + max(s.leaseLength, grain)
	if isLive(high - grain) {
		low = high - grain
	}
	for step := time.Second; isLive(high); step *= 4 {
		if step > longestLease {
			l.deadline = servers.Never
			return err
		}
		low, high = high, high+step
	}
	for high-low > grain {
		if middle := (low + (high-low)/2).Truncate(grain); isLive(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	l.deadline = high
	s.leaseLength = high - s.now.Truncate(grain)
	return err
}

// tableIsLocked reports whether a query of ours might have to wait for a backend, which would never be stepped.
func (s *server) tableIsLocked() (bool, error) {
	if !s.exclusive {
		return false, nil
	}
	rows, err := s.query("SELECT FROM pg_locks WHERE locktype = 'relation' AND mode = 'AccessExclusiveLock'")
	return len(rows) > 0, err
}

// changesOfLeases compares the live leases with those that were known. A change is put down to the statement that wrote
// the lease's row, if that is among those landed, and otherwise to the request by. With neither, time has passed.
func (s *server) changesOfLeases(by *servers.Request, landed []*change) (held, freed []servers.Observation, err error) {
	if s.config.Leases == "" {
		return nil, nil, nil
	}
	if locked, err := s.tableIsLocked(); locked || err != nil {
		return nil, nil, err
	}
	// A renewal may write to a table that is not among the records, or to another row than the lease's own.
	mayBeRenewed, err := s.hasNewCommits()
	if err != nil {
		return nil, nil, err
	}
	live, err := s.liveLeases(s.now)
	s.leases = slices.DeleteFunc(s.leases, func(l *lease) bool {
		_, isLive := live[l.resource]
		if !isLive {
			freed = append(freed, s.freed(l, cmp.Or(writerOf(l.resource, landed), by)))
		}
		return !isLive
	})
	for _, resource := range slices.Sorted(maps.Keys(live)) {
		i := slices.IndexFunc(s.leases, func(l *lease) bool { return l.resource == resource })
		if i < 0 {
			i = len(s.leases)
			s.leases = append(s.leases, &lease{resource: resource})
		}
		l, writer := s.leases[i], writerOf(resource, landed)
		before := *l
		if l.value == live[resource] && l.deadline > s.now && !mayBeRenewed {
			continue
		}
		l.value = live[resource]
		err = cmp.Or(err, s.findDeadline(l))
		if l.value != before.value || l.deadline != before.deadline {
			held = append(held, s.held(l, cmp.Or(writer, by)))
		}
	}
	return held, freed, err
}

func writerOf(resource string, landed []*change) *servers.Request {
	if i := slices.IndexFunc(landed, func(ch *change) bool { return ch.record().Resource == resource }); i >= 0 {
		return landed[i].answer.request
	}
	return nil
}

// lockOf names a lease after the first table of the query, as a record of that table would be.
func (s *server) lockOf(l *lease) servers.Named {
	name := s.leaseTable
	if i := slices.IndexFunc(s.tables, func(t *table) bool { return t.bare == name }); i >= 0 {
		name = s.tables[i].name
	}
	return servers.Named{Name: strings.TrimSpace(name + " " + l.resource), Resource: l.resource}
}

func (s *server) held(l *lease, by *servers.Request) servers.Held {
	lock := s.lockOf(l)
	return servers.Held{Request: by, Lock: lock, Value: l.value, Deadline: l.deadline, Row: lock.Name}
}

func (s *server) freed(l *lease, by *servers.Request) servers.Freed {
	if by == nil {
		return servers.Freed{Lock: s.lockOf(l), Cause: servers.Expired}
	}
	return servers.Freed{Request: by, Lock: s.lockOf(l), Cause: servers.Deleted}
}

// expireLeases reports those whose time has run out.
func (s *server) expireLeases() error {
	if !slices.ContainsFunc(s.leases, func(l *lease) bool { return l.deadline <= s.now }) {
		return nil
	}
	held, freed, err := s.changesOfLeases(nil, nil)
	s.observe(freed, held)
	for _, l := range s.leases {
		if l.deadline <= s.now { // its table is locked
			l.deadline = s.now + time.Second
		}
	}
	return err
}

// noteAdvisory begins to follow advisory locks, if some SQL speaks of them.
func (s *server) noteAdvisory(sql string) {
	if s.advisory == nil && strings.Contains(strings.ToLower(sql), "advisory_") {
		s.advisory = map[string]*conn{}
	}
}

// changesOfAdvisoryLocks compares who holds each with who did, after a step of the connection by.
func (s *server) changesOfAdvisoryLocks(by *conn) (held, freed []servers.Observation, err error) {
	if s.advisory == nil {
		return nil, nil, nil
	}
	rows, err := s.query(`SELECT pid, CASE objsubid WHEN 1 THEN (classid::bigint << 32 | objid::bigint)::text
		ELSE classid::int || ':' || objid::int END
		FROM pg_locks WHERE locktype = 'advisory' AND granted AND mode = 'ExclusiveLock'`)
	holders := map[string]*conn{}
	for _, row := range rows {
		if i := slices.IndexFunc(s.conns, func(c *conn) bool { return strconv.Itoa(c.backend.PID) == row[0] }); i >= 0 {
			holders[row[1]] = s.conns[i]
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.advisory)) {
		was := s.advisory[key]
		lock, named := s.advisoryLock(key)
		switch {
		case holders[key] == was || !named:
		case was == by && by.latest != nil:
			freed = append(freed, servers.Freed{Request: by.latest, Lock: lock, Cause: servers.Deleted})
		default:
			freed = append(freed, servers.Freed{Lock: lock, Cause: servers.Disconnected})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(holders)) {
		lock, named := s.advisoryLock(key)
		switch holder := holders[key]; {
		case !named:
			held = append(held, servers.Unnamed{Key: lock.Name})
		case holder != s.advisory[key]:
			value := strconv.Itoa(int(holder.number))
			held = append(held, servers.Held{Request: holder.latest, Lock: lock, Value: value, Deadline: servers.Never})
		}
	}
	s.advisory = holders
	return held, freed, err
}

// advisoryLock names one by its number. With no patterns, that number is its resource.
func (s *server) advisoryLock(key string) (lock servers.Named, named bool) {
	patterns := s.config.Locks
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	lock, named = servers.Find(patterns, key)
	lock.Name = "advisory " + key
	lock.Pattern = "" // several databases are no quorum
	return lock, named
}
