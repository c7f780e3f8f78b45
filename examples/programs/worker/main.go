// A worker with a zombie write: it takes a lock, and trusts that it still holds that when it writes.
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

func reprice(ctx context.Context, client *redis.Client, order string) error {
	retry := &redislock.Options{RetryStrategy: redislock.LinearBackoff(2 * time.Second)}
	lock, err := redislock.Obtain(ctx, client, "lock:orders:"+order, 30*time.Second, retry)
	if err != nil {
		return err
	}
	defer lock.Release(ctx) //nolint:errcheck // the lock expires anyway

	price, err := client.HGet(ctx, "orders:"+order, "price").Int()
	if err != nil {
		return err
	}
	time.Sleep(rand.N(5 * time.Second)) // a call to a model, say
	fmt.Println("the new price is", price+1)
	return client.HSet(ctx, "orders:"+order, "price", price+1).Err()
}
