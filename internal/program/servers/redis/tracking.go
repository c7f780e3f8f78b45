package redis

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// A client that has sent CLIENT TRACKING is told when a key expires. Redis notices that only when it is stepped, so from
// then on the server keeps the deadline of every key that a request touches, and looks at the key then.

// expiries has, for each database and key, when the key has certainly expired. It is nil until a client tracks keys.
type expiries map[string]map[string]time.Duration

func (c command) isTracking() bool {
	return c[0] == "CLIENT" && len(c) > 1 && strings.EqualFold(c[1], "TRACKING")
}

func (e expiries) next() time.Duration {
	next := servers.Never
	for _, keys := range e {
		for _, goneBy := range keys {
			next = min(next, goneBy)
		}
	}
	return next
}

func (s *server) noteExpiry(db, key string) error {
	if s.expiries == nil {
		return nil
	}
	left, err := s.ask(db, "PTTL", key)
	deadline, _ := s.deadlineOf(left)
	if err != nil || deadline == servers.Never {
		delete(s.expiries[db], key)
		return err
	}
	if s.expiries[db] == nil {
		s.expiries[db] = map[string]time.Duration{}
	}
	s.expiries[db][key] = deadline + grain
	return nil
}

// expireTracked touches the keys that are due with one command, so that they expire in the same order in every run.
func (s *server) expireTracked() error {
	for _, db := range slices.Sorted(maps.Keys(s.expiries)) {
		keys := s.expiries[db]
		due := slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool { return keys[key] > s.now })
		if len(due) == 0 {
			continue
		}
		if _, err := s.ask(db, append(command{"EXISTS"}, due...)...); err != nil {
			return err
		}
		for _, key := range due {
			if err := s.noteExpiry(db, key); err != nil {
				return err
			}
		}
	}
	return nil
}
