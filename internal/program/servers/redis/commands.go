package redis

import (
	"crypto/sha1"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/program/servers"
)

// This file has what the server must know of Redis's commands, beyond what their effects show.

type set map[string]bool

func setOf(names string) set {
	s := set{}
	for name := range strings.FieldsSeq(names) {
		s[name] = true
	}
	return s
}

var (
	// upkeep only sets a connection up, or keeps it going. Clients do without those that a server lacks.
	upkeep  = setOf("HELLO CLIENT AUTH SELECT COMMAND INFO PING ECHO QUIT READONLY SCRIPT")
	scripts = setOf("EVAL EVALSHA EVAL_RO EVALSHA_RO FCALL FCALL_RO")
	// keyless commands have no key among their arguments.
	keyless = setOf(`MULTI EXEC DISCARD UNWATCH TIME KEYS SCAN DBSIZE CONFIG PUBLISH PUBSUB SUBSCRIBE UNSUBSCRIBE
		PSUBSCRIBE PUNSUBSCRIBE FUNCTION`)
	// returnsData are the commands whose reply shows what a key holds.
	returnsData = setOf(`GET MGET GETEX GETSET GETDEL GETRANGE HGET HMGET HGETALL HVALS HSCAN LRANGE LINDEX SMEMBERS
		SISMEMBER SSCAN ZRANGE ZREVRANGE ZRANGEBYSCORE ZSCORE ZSCAN XRANGE XREVRANGE INCR INCRBY INCRBYFLOAT DECR DECRBY
		HINCRBY HINCRBYFLOAT`)
	readOnly = setOf(`GET MGET GETRANGE HGET HMGET HGETALL HVALS HKEYS HLEN HEXISTS HSCAN LRANGE LINDEX LLEN SMEMBERS
		SISMEMBER SCARD SSCAN ZRANGE ZREVRANGE ZRANGEBYSCORE ZSCORE ZCARD ZSCAN XRANGE XREVRANGE XLEN XREAD EXISTS TYPE
		TTL PTTL STRLEN WATCH`)
	flushes  = setOf("FLUSHALL FLUSHDB")
	manyKeys = setOf("MGET DEL UNLINK EXISTS WATCH")
	twoKeys  = setOf("RENAME RENAMENX COPY LMOVE BLMOVE RPOPLPUSH BRPOPLPUSH SMOVE")
	// timeoutLast are the blocking commands whose last argument is a timeout in seconds.
	timeoutLast = setOf("BLPOP BRPOP BRPOPLPUSH BLMOVE BZPOPMIN BZPOPMAX")
)

// keys lists the keys that a command names.
func (c command) keys() []string {
	name, args := c[0], c[1:]
	switch {
	case len(args) == 0 || upkeep[name] || keyless[name] || flushes[name]:
		return nil
	case scripts[name] && len(args) >= 2:
		count, _ := strconv.Atoi(args[1])
		return args[2:][:min(max(count, 0), len(args)-2)]
	case manyKeys[name]:
		return args
	case twoKeys[name]:
		return args[:min(2, len(args))]
	case timeoutLast[name]:
		return args[:len(args)-1]
	case name == "MSET" || name == "MSETNX":
		return everyOther(args)
	}
	return args[:1]
}

// shape tells one script from another, whether it is sent as its text or as its hash.
func (c command) shape() string {
	switch {
	case len(c) < 2 || !scripts[c[0]]:
		return ""
	case c[0] == "EVAL" || c[0] == "EVAL_RO":
		return fmt.Sprintf("%x", sha1.Sum([]byte(c[1])))
	}
	return strings.ToLower(c[1])
}

func everyOther(words []string) (some []string) {
	for pair := range slices.Chunk(words, 2) {
		some = append(some, pair[0])
	}
	return some
}

// option finds a word such as NX among a command's arguments, from an index on. It is -1 if there is none.
func (c command) option(word string, from int) int {
	for i := from; i < len(c); i++ {
		if strings.EqualFold(c[i], word) {
			return i
		}
	}
	return -1
}

func (c command) canChange() bool { return len(c.keys()) > 0 && !readOnly[c[0]] || flushes[c[0]] }

// onlyCreates reports whether a command writes only a key that does not exist.
func (c command) onlyCreates() bool {
	return c[0] == "SETNX" || c[0] == "MSETNX" || c[0] == "SET" && c.option("NX", 3) >= 0
}

// compares reports whether a SET depends on the value that it finds, as it can since Redis 8.4 and Valkey 8.1.
func (c command) compares() bool {
	return slices.ContainsFunc([]string{"IFEQ", "IFNE", "IFDEQ", "IFDNE"}, func(word string) bool { return c.option(word, 3) >= 0 })
}

func (c command) showsData() bool {
	return returnsData[c[0]] || c[0] == "SET" && c.option("GET", 3) >= 0
}

// fields lists those of a hash that a command names, or else is {Whole}.
func (c command) fields() []string {
	switch {
	case len(c) < 3:
	case c[0] == "HSET" || c[0] == "HMSET":
		return everyOther(c[2:])
	case c[0] == "HMGET" || c[0] == "HDEL":
		return c[2:]
	case c[0] == "HGET" || c[0] == "HSETNX" || strings.HasPrefix(c[0], "HINCRBY"):
		return c[2:3]
	}
	return []string{servers.Whole}
}

// replaces reports whether a command sets its fields with no regard to what they held, given whether the key existed.
func (c command) replaces(existed bool) bool {
	switch c[0] {
	case "SET":
		return !c.onlyCreates() && !c.compares() && (existed || c.option("XX", 3) < 0)
	case "SETEX", "PSETEX", "GETSET", "MSET", "HSET", "HMSET":
		return true
	case "DEL", "UNLINK", "HDEL":
		return existed
	}
	return false
}

// blocksFor is how long a command waits for something to come, or zero if it does not block.
func (c command) blocksFor() time.Duration {
	timeout, unit := "", time.Second
	switch block := c.option("BLOCK", 1); {
	case len(c) < 3:
	case timeoutLast[c[0]]:
		timeout = c[len(c)-1]
	case c[0] == "BLMPOP" || c[0] == "BZMPOP":
		timeout = c[1]
	case strings.HasPrefix(c[0], "XREAD") && block >= 0 && block < c.option("STREAMS", 1):
		timeout, unit = c[block+1], time.Millisecond
	}
	length, err := strconv.ParseFloat(timeout, 64)
	switch {
	case err != nil || !(length >= 0):
		return 0 // the server will refuse it
	case length == 0 || length*float64(unit) > math.MaxInt64/4:
		return servers.Never
	}
	return max(time.Duration(length*float64(unit)), time.Millisecond)
}
