// The counter on go-redis. With several addresses in LOCKS, its lock is a quorum of those.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/workers/counter"
)

type store struct {
	data  *redis.Client
	locks []*redis.Client
}

func main() {
	s := store{data: redis.NewClient(&redis.Options{Addr: os.Getenv("STORE")})}
	for address := range strings.FieldsSeq(os.Getenv("LOCKS")) {
		s.locks = append(s.locks, redis.NewClient(&redis.Options{Addr: address}))
	}
	if s.locks == nil {
		s.locks = append(s.locks, s.data)
	}
	counter.Main(s)
}

var (
	lockKeys = []string{"lock:7", "tokens"}
	record   = []string{"counter:7"}

	acquire = redis.NewScript(`
		if not redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", 10000) then return 0 end
		return redis.call("INCR", KEYS[2])`)
	release   = redis.NewScript(`if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("DEL", KEYS[1]) end return 1`)
	readToken = redis.NewScript(`
		if tonumber(redis.call("HGET", KEYS[1], "fence")) > tonumber(ARGV[1]) then return redis.error_reply("stale") end
		redis.call("HSET", KEYS[1], "fence", ARGV[1])
		return redis.call("HMGET", KEYS[1], "value", "version", "fence")`)
	readFence = redis.NewScript(`
		redis.call("HINCRBY", KEYS[1], "fence", 1)
		return redis.call("HMGET", KEYS[1], "value", "version", "fence")`)
	writeIf = redis.NewScript(`
		if redis.call("HGET", KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
		redis.call("HSET", KEYS[1], "value", ARGV[3], "version", ARGV[4])
		return 1`)
	writeIfNewest = redis.NewScript(`
		if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
		redis.call("HSET", KEYS[2], "value", ARGV[2])
		return 1`)
)

func (s store) Lock(ctx context.Context) (token int64, unlock func(), err error) {
	for ctx.Err() == nil {
		owner := rand.Text()
		unlock = func() {
			for _, server := range s.locks {
				switch os.Getenv("RELEASE") {
				case "delete":
					server.Del(ctx, lockKeys[0])
				case "expire":
					server.PExpire(ctx, lockKeys[0], time.Millisecond)
				default:
					release.Run(ctx, server, lockKeys, owner)
				}
			}
		}
		votes := 0
		for _, server := range s.locks {
			if granted, _ := acquire.Run(ctx, server, lockKeys, owner).Int64(); granted > 0 {
				token = granted
				votes++
			}
		}
		if 2*votes > len(s.locks) {
			return token, unlock, nil
		}
		if votes > 0 {
			unlock()
		}
		time.Sleep(time.Second + time.Duration(owner[0])*time.Millisecond)
	}
	return 0, nil, ctx.Err()
}

func (s store) Read(ctx context.Context, check string, token int64) (seen counter.Seen, err error) {
	var found []int64
	switch check {
	case "token":
		found, err = readToken.Run(ctx, s.data, record, token).Int64Slice()
	case "fence":
		found, err = readFence.Run(ctx, s.data, record).Int64Slice()
	default:
		found, err = s.data.Do(ctx, "HMGET", record[0], "value", "version", "fence").Int64Slice()
	}
	if err != nil || len(found) != 3 {
		return seen, errors.Join(err, errors.New("no record"))
	}
	if check == "newest" {
		found[2] = token
	}
	return counter.Seen{Value: found[0], Version: found[1], Fence: found[2]}, nil
}

func (s store) Write(ctx context.Context, check string, seen counter.Seen) error {
	switch check {
	case "version":
		return writeIf.Run(ctx, s.data, record, "version", seen.Version, seen.Value+1, seen.Version+1).Err()
	case "token", "fence":
		return writeIf.Run(ctx, s.data, record, "fence", seen.Fence, seen.Value+1, seen.Version+1).Err()
	case "newest":
		return writeIfNewest.Run(ctx, s.data, []string{lockKeys[1], record[0]}, seen.Fence, seen.Value+1).Err()
	case "increment":
		return s.data.HIncrBy(ctx, record[0], "value", 1).Err()
	}
	return s.data.HSet(ctx, record[0], "value", seen.Value+1).Err()
}
