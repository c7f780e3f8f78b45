package redis

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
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

// lookAtLock returns a lock as it is now, or nil if it does not exist. Of a hash, only the names of the fields count,
// since their values are the counts of a reentrant lock.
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
	switch {
	case err != nil:
		return nil, err
	case held.kind == "hash":
		l.value = strings.Join(slices.Sorted(maps.Keys(held.fields)), " ")
	default:
		return nil, &servers.Unsupported{
			What:   fmt.Sprintf("the lock %q is a %s, which can have several holders", named.Name, held.kind),
			WayOut: "take it out of locks, and judge its holders with guarded or by their writes",
		}
	}
	return l, nil
}

// changeOfLock looks at a lock, and returns what has become of it: a Held, a Freed with the given cause, or nil.
func (s *server) changeOfLock(db string, named servers.Named, by *servers.Request, cause servers.Cause) (servers.Observation, error) {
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
	case s.locks[i].value == now.value && (s.locks[i].deadline-now.deadline).Abs() <= grain:
		return nil, nil
	default:
		s.locks[i] = now
	}
	return servers.Held{Request: by, Lock: named, Value: now.value, Deadline: now.deadline}, nil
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

// loseLocks reports those that a failover has changed. A renewal that it has undone counts, since the holder relies on a
// deadline that the server does not have.
func (s *server) loseLocks() error {
	for _, before := range slices.Clone(s.locks) {
		change, err := s.changeOfLock(before.db, before.Named, nil, servers.Lost)
		if err != nil {
			return err
		}
		if change != nil {
			s.run.Observe(servers.Freed{Lock: before.Named, Cause: servers.Lost})
		}
	}
	return nil
}
