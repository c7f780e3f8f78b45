//go:build unix

package main

import (
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"strings"

	redigo "github.com/gomodule/redigo/redis"
)

// redis locks with SET NX PX, and writes with no check at all. Its worker logs JSON.
type redis struct{ conn redigo.Conn }

func openRedis() (store, error) {
	address, _, _ := strings.Cut(os.Getenv("FENCESIM_REDIS"), ",")
	if address == "" {
		return nil, errors.New("FENCESIM_REDIS is not set; run this under conformance/run.sh")
	}
	conn, err := redigo.Dial("tcp", address)
	return redis{conn}, err
}

func (redis) logger() (*slog.Logger, error) {
	return slog.New(slog.NewJSONHandler(os.Stdout, nil)), nil
}

func (r redis) lock(order string) (string, error) {
	id := rand.Text()[:8]
	_, err := redigo.String(r.conn.Do("SET", "lock:"+order, id, "NX", "PX", ttl.Milliseconds()))
	return id, err
}

func (r redis) read(order string) (int64, error) {
	version, err := redigo.Int64(r.conn.Do("HGET", "order:"+order, "rev"))
	if errors.Is(err, redigo.ErrNil) {
		return 0, nil
	}
	return version, err
}

func (r redis) write(order, _, status string) (int64, bool, error) {
	const script = `redis.call("HSET", KEYS[1], "status", ARGV[1]) return redis.call("HINCRBY", KEYS[1], "rev", 1)`
	version, err := redigo.Int64(r.conn.Do("EVAL", script, 1, "order:"+order, status))
	return version, true, err
}

func (r redis) unlock(order, lock string) (bool, error) {
	const script = `if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end return redis.call("DEL", KEYS[1])`
	return redigo.Bool(r.conn.Do("EVAL", script, 1, "lock:"+order, lock))
}
