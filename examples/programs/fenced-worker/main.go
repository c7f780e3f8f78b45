// The same worker, repaired: its read takes a fence in the record, and its write lands only if that is still the latest.
package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/bsm/redislock"
	"github.com/redis/go-redis/v9"
)

func main() {
	client := redis.NewClient(&redis.Options{Addr: os.Getenv("REDIS_ADDR")})
	for range 3 {
		if err := reprice(context.Background(), client, "7"); err != nil {
			fmt.Println("failed:", err)
		}
		time.Sleep(rand.N(4 * time.Second))
	}
}

var (
	read = redis.NewScript(`
		return {redis.call("HINCRBY", KEYS[1], "fence", 1), redis.call("HGET", KEYS[1], "price")}`)
	write = redis.NewScript(`
		if redis.call("HGET", KEYS[1], "fence") ~= ARGV[1] then return redis.error_reply("fenced off") end
		return redis.call("HSET", KEYS[1], "price", ARGV[2])`)
)

func reprice(ctx context.Context, client *redis.Client, order string) error {
	retry := &redislock.Options{RetryStrategy: redislock.LinearBackoff(2 * time.Second)}
	lock, err := redislock.Obtain(ctx, client, "lock:orders:"+order, 30*time.Second, retry)
	if err != nil {
		return err
	}
	defer lock.Release(ctx) //nolint:errcheck // the lock expires anyway

	record := []string{"orders:" + order}
	found, err := read.Run(ctx, client, record).Int64Slice()
	if err != nil {
		return err
	}
	fence, price := found[0], found[1]
	time.Sleep(rand.N(5 * time.Second)) // a call to a model, say
	fmt.Println("the new price is", price+1)
	return write.Run(ctx, client, record, fence, price+1).Err()
}
