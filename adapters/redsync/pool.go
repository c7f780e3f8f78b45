// Package simredsync runs the real redsync, in a [bubble.World], against simulated
// Redis servers. Each server runs redsync's own Lua scripts, and expires keys by
// its own clock.
//
//	servers := simredsync.NewServers(w, "redis1", "redis2", "redis3")
//	w.Process("A", func(ctx context.Context, p *bubble.Process) {
//		mutex := redsync.New(servers.Pools(p)...).NewMutex("orders")
//		...
//	})
//
// A call ends at its context's deadline, as go-redis's do only with ContextTimeoutEnabled. By default go-redis waits
// for its own read timeout, and then resends; that is not simulated.
package simredsync

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-redsync/redsync/v4/redis"

	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

// Servers is a group of independent Redis servers, for one run.
type Servers struct{ all []*server }

// NewServers adds an empty server to the world under each name. It panics if there is no name.
func NewServers(w *bubble.World, names ...string) *Servers {
	if len(names) == 0 {
		panic("simredsync: NewServers needs the name of at least one server")
	}
	servers := &Servers{}
	for _, name := range names {
		servers.all = append(servers.all, &server{Service: w.Service(name), keys: map[string]entry{}})
	}
	return servers
}

// Pools connects a process to each server, for redsync.New.
func (s *Servers) Pools(p *bubble.Process) []redis.Pool {
	var pools []redis.Pool
	for _, server := range s.all {
		pools = append(pools, pool{p, server})
	}
	return pools
}

type pool struct {
	from *bubble.Process
	to   *server
}

func (p pool) Get(ctx context.Context) (redis.Conn, error) {
	if ctx == nil { // as early releases pass from Lock, Extend and Unlock
		ctx = context.Background()
	}
	return conn{p, ctx}, nil
}

type conn struct {
	pool
	ctx context.Context
}

func (c conn) do(command, key string, args ...string) (reply, error) {
	return bubble.Call(c.ctx, c.from, c.to.Service, command, key, func() (reply, error) {
		return c.to.do(c.from, command, key, args)
	})
}

func (c conn) Get(name string) (string, error) {
	r, err := c.do("GET", name)
	value, _ := r.(string)
	return value, err
}

func (c conn) Set(name, value string) (bool, error) {
	r, err := c.do("SET", name, value)
	return r != nil, err
}

func (c conn) SetNX(name, value string, expiry time.Duration) (bool, error) {
	r, err := c.do("SET", name, value, "NX", "PX", strconv.FormatInt(expiry.Milliseconds(), 10))
	return r != nil, err
}

func (c conn) PTTL(name string) (time.Duration, error) {
	r, err := c.do("PTTL", name)
	left, _ := r.(int64)
	return time.Duration(left) * time.Millisecond, err
}

func (c conn) Eval(script *redis.Script, keysAndArgs ...any) (any, error) {
	if script.KeyCount < 0 || script.KeyCount > len(keysAndArgs) {
		return nil, fmt.Errorf("ERR the script takes %d keys, and has %d arguments", script.KeyCount, len(keysAndArgs))
	}
	words := make([]string, len(keysAndArgs))
	for i, arg := range keysAndArgs {
		words[i] = fmt.Sprint(arg)
	}
	source, keys, args := script.Src, words[:script.KeyCount], words[script.KeyCount:]
	return bubble.Call(c.ctx, c.from, c.to.Service, purpose(source), strings.Join(keys, " "), func() (any, error) {
		return c.to.eval(c.from, source, keys, args)
	})
}

// purpose names a script for stories. It has no bearing on what the script does.
func purpose(source string) string {
	switch {
	case strings.Contains(source, `"PEXPIRE"`):
		return "extend"
	case strings.Contains(source, `"DEL"`):
		return "release"
	}
	return "EVAL"
}

// ScriptLoad has nothing to load, since Eval always sends the source. Early
// releases of redsync lack the method.
func (conn) ScriptLoad(*redis.Script) error { return nil }

func (conn) Close() error { return nil }
