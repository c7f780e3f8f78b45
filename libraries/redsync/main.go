// A worker on redsync, as its README has it. It never works beyond the time that Until gives.
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	goredislib "github.com/redis/go-redis/v9"
)

const stretch = 4 * time.Second

func main() {
	var pools []redis.Pool
	for _, addr := range strings.Fields(os.Getenv("REDIS_ADDRS")) {
		pools = append(pools, goredis.NewPool(goredislib.NewClient(&goredislib.Options{Addr: addr})))
	}
	mutex := redsync.New(pools...).NewMutex("lock:orders", options()...)
	for turns := 0; turns < 2; time.Sleep(time.Second) {
		if mutex.Lock() != nil {
			continue
		}
		turns++
		hold(mutex)
		_, _ = mutex.Unlock() // a lock that is not released expires
	}
}

// hold works in two stretches, and extends the lock between them.
func hold(mutex *redsync.Mutex) {
	work(mutex)
	if extended, _ := mutex.Extend(); extended {
		work(mutex)
	}
}

func work(mutex *redsync.Mutex) {
	fmt.Println("working on orders")
	time.Sleep(min(stretch, time.Until(mutex.Until())))
	fmt.Println("done with orders")
}

func options() []redsync.Option {
	if os.Getenv("TRIES") == "" {
		return nil
	}
	tries, err := strconv.Atoi(os.Getenv("TRIES"))
	if err != nil {
		log.Fatal(err)
	}
	return []redsync.Option{redsync.WithTries(tries)}
}
