// A worker on bsm/redislock, as its README has it: obtain, work, refresh, work, release. An error of Redis ends it.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/bsm/redislock"
	"github.com/redis/go-redis/v9"
)

const ttl = 30 * time.Second

func main() {
	locker := redislock.New(redis.NewClient(&redis.Options{Addr: os.Getenv("REDIS_ADDR")}))
	for turns := 0; turns < 2; time.Sleep(ttl / 3) {
		if turn(context.Background(), locker) {
			turns++
		}
	}
}

func turn(ctx context.Context, locker *redislock.Client) (obtained bool) {
	lock, err := locker.Obtain(ctx, "lock:orders", ttl, nil)
	if errors.Is(err, redislock.ErrNotObtained) {
		return false
	}
	if err != nil {
		log.Fatal(err)
	}
	defer release(ctx, lock)
	fmt.Println("got orders")
	time.Sleep(ttl / 3)
	if err := lock.Refresh(ctx, ttl, nil); err != nil {
		fmt.Println("lost orders")
		return true
	}
	fmt.Println("renewed orders")
	time.Sleep(ttl / 3)
	fmt.Println("done with orders")
	return true
}

func release(ctx context.Context, lock *redislock.Lock) {
	if err := lock.Release(ctx); err != nil && !errors.Is(err, redislock.ErrLockNotHeld) {
		log.Fatal(err)
	}
}
