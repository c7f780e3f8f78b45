package redis

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// lock is a key that the scenario names as a lock, and that exists.
type lock struct {
	servers.Named
	db       string
	value    string
	deadline time.Duration
}

// grain is how exactly Redis tells when a key expires.
const grain = time.Millisecond

// goneBy is when the lock has certainly expired.
func (l *lock) goneBy() time.Duration { return l.deadline + min(grain, servers.Never-l.deadline) }

// deadlineOf reads a reply to PTTL. It is Never for a key that does not expire.
func (s *server) deadlineOf(left value) (deadline time.Duration, exists bool) {
	if ms, _ := strconv.ParseInt(left.text(), 10, 64); ms >= 0 && ms < 1<<42 {
		return s.now + time.Duration(ms)*time.Millisecond, true
	}
	return servers.Never, left.text() != "-2"
}

// lookAtLock returns a lock as it is now, or nil if it is free.
func (s *server) lookAtLock(db string, named servers.Named) (*lock, error) {
	replies, err := s.askAll(db, command{"PTTL", named.Name}, command{"GET", named.Name})
	if err != nil {
		return nil, err
	}
	deadline, exists := s.deadlineOf(replies[0])
	if !exists {
		return nil, nil
	}
	l := &lock{Named: named, db: db, deadline: deadline}
	if isString := !replies[1].isError(); isString {
		l.value = replies[1].text()
		return l, nil
	}
	held, err := s.contentOf(db, named.Name)
	if err != nil {
		return nil, err
	}
	l.value, err = s.holderIn(held, named.Name)
	if l.value == "" {
		return nil, err
	}
	return l, nil
}

// holderIn reads a lock that is no string, and is "" if nobody holds it. A hash of one field needs no holder_field: either
// the field's name or its value tells one holder from the next.
func (s *server) holderIn(held content, key string) (string, error) {
	const leaveOut = "take it out of locks, and judge its holders with guarded or by their writes"
	if held.kind != "hash" {
		what := fmt.Sprintf("the lock %q is a %s, which can have several holders", key, held.kind)
		return "", &servers.Unsupported{What: what, WayOut: leaveOut}
	}
	if s.config.HolderField != "" {
		return held.fields[s.config.HolderField], nil
	}
	fields := slices.Collect(maps.Keys(held.fields))
	if len(fields) != 1 || held.fields[fields[0]] == "" {
		return "", &servers.Unsupported{
			What:   fmt.Sprintf("the lock %q is a hash with several fields or an empty one, so its holder is unclear", key),
			WayOut: "give the server a holder_field, or " + leaveOut,
		}
	}
	return fields[0] + " " + held.fields[fields[0]], nil
}

// overwrites reports whether a request sets the holder of a lock, whoever that was. A script that has touched the key
// first may have looked, and the sender of a GETSET learns who was there.
func (s *server) overwrites(key string, steps []step) bool {
	field := s.config.HolderField
	for _, st := range steps {
		setsHolder := field == "" || slices.Contains(st.fields(), field) || slices.Contains(st.fields(), servers.Whole)
		renamesOnto := st.command[0] == "RENAME" && st.command[len(st.command)-1] == key
		switch {
		case renamesOnto || setsHolder && st.replaces(true) && !st.showsData():
			return true
		case st.script != "":
			return false
		}
	}
	return false
}

// changeOfLock looks at a lock, and returns what has become of it: a Held, a Freed with the given cause, or nil. If a
// request has touched it, steps are that request's.
func (s *server) changeOfLock(db string, named servers.Named, steps []step, cause servers.Cause) (servers.Observation, error) {
	var by *servers.Request
	if i := slices.IndexFunc(steps, step.canChange); i >= 0 {
		by = steps[i].request
	}
	overwrote := s.overwrites(named.Name, steps)
	now, err := s.lookAtLock(db, named)
	i := slices.IndexFunc(s.locks, func(l *lock) bool { return l.Name == named.Name })
	switch {
	case err != nil || now == nil && i < 0:
		return nil, err
	case now == nil:
		s.locks = slices.Delete(s.locks, i, i+1)
		return servers.Freed{Request: by, Lock: named, Cause: cause}, nil
	case i < 0:
		s.locks = append(s.locks, now)
	case (s.locks[i].deadline - now.deadline).Abs() > grain:
		s.locks[i] = now
	case overwrote || s.locks[i].value != now.value:
		now.deadline = s.locks[i].deadline // the two differ only by rounding
		s.locks[i] = now
	default:
		return nil, nil
	}
	return servers.Held{Request: by, Lock: named, Value: now.value, Deadline: now.deadline, Overwrote: overwrote}, nil
}

// expireLocks reports those whose time has run out.
func (s *server) expireLocks() error {
	for _, l := range slices.Clone(s.locks) {
		if l.deadline-grain > s.now {
			continue
		}
		change, err := s.changeOfLock(l.db, l.Named, nil, servers.Expired)
		if err != nil {
			return err
		}
		if change != nil {
			s.run.Observe(change)
		}
	}
	return nil
}

// loseLocks reports those that a failover has changed.
func (s *server) loseLocks() error {
	for _, before := range slices.Clone(s.locks) {
		change, err := s.changeOfLock(before.db, before.Named, nil, servers.Lost)
		if err != nil {
			return err
		}
		if held, exists := change.(servers.Held); exists {
			held.Undone = true
			s.run.Observe(held)
		} else if change != nil {
			s.run.Observe(change)
		}
	}
	return nil
}
