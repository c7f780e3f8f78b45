package simredsync

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

// server has the few commands that a lock needs.
type server struct {
	*bubble.Service
	keys map[string]entry
	lua  *lua.LState
}

type entry struct {
	value string
	// setter is for stories, which cannot show the value: it is random.
	setter *bubble.Process
	// expires is zero for a key that lasts.
	expires time.Time
}

// reply is nil, an int64, a string or a status.
type reply any

type status string

// do runs a command. It panics on one that is not simulated, since redsync would
// take an error for one server's bad luck, and carry on.
func (s *server) do(from *bubble.Process, command, key string, args []string) (reply, error) {
	now := s.Now()
	e, exists := s.keys[key]
	if exists && !e.expires.IsZero() && now.After(e.expires) {
		s.Note("%s's hold on %s has expired", e.setter.Name(), key)
		delete(s.keys, key)
		exists = false
	}
	switch command = strings.ToUpper(command); {
	case command == "GET" && len(args) == 0:
		if !exists {
			return nil, nil
		}
		return e.value, nil
	case command == "SET" && len(args) > 0:
		return s.set(key, entry{value: args[0], setter: from}, args[1:])
	case command == "DEL" && len(args) == 0:
		if !exists {
			return int64(0), nil
		}
		s.Note("%s deletes %s", from.Name(), key)
		delete(s.keys, key)
		return int64(1), nil
	case command == "PEXPIRE" && len(args) == 1:
		ttl, err := milliseconds(args[0])
		if err != nil || !exists {
			return int64(0), err
		}
		e.expires = now.Add(ttl)
		if s.keys[key] = e; ttl <= 0 {
			delete(s.keys, key)
		}
		return int64(1), nil
	case command == "PTTL" && len(args) == 0:
		switch {
		case !exists:
			return int64(-2), nil
		case e.expires.IsZero():
			return int64(-1), nil
		}
		return e.expires.Sub(now).Milliseconds(), nil
	}
	panic(
		fmt.Sprintf(
			"simredsync: %s with %d arguments after its key is not simulated; GET, SET, DEL, PEXPIRE and PTTL of one key are",
			command,
			len(args),
		),
	)
}

func (s *server) set(key string, e entry, options []string) (reply, error) {
	onlyNew := false
	for i := 0; i < len(options); i++ {
		switch option := strings.ToUpper(options[i]); {
		case option == "NX":
			onlyNew = true
		case option == "PX" && i+1 < len(options):
			i++
			ttl, err := milliseconds(options[i])
			if err != nil || ttl <= 0 {
				return nil, fmt.Errorf("ERR invalid expire time %q in SET", options[i])
			}
			e.expires = s.Now().Add(ttl)
		default:
			panic(fmt.Sprintf("simredsync: SET with %q is not simulated; NX and PX are", option))
		}
	}
	if _, exists := s.keys[key]; exists && onlyNew {
		return nil, nil
	}
	s.Note("%s takes %s", e.setter.Name(), key)
	s.keys[key] = e
	return status("OK"), nil
}

func milliseconds(word string) (time.Duration, error) {
	n, err := strconv.ParseInt(word, 10, 44) // more bits would overflow a Duration
	if err != nil {
		return 0, fmt.Errorf("ERR %q is not an integer, or is out of range", word)
	}
	return time.Duration(n) * time.Millisecond, nil
}
