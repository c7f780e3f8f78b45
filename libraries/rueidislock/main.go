// A worker on rueidislock, as its README has it. It works for a minute, or until the lock's context ends.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/redis/rueidis"
	"github.com/redis/rueidis/rueidislock"
)

func main() {
	locker, err := rueidislock.NewLocker(rueidislock.LockerOption{
		ClientOption:   rueidis.ClientOption{InitAddress: []string{os.Getenv("REDIS_ADDR")}},
		KeyMajority:    1,
		NoLoopTracking: true,
		TryNextAfter:   time.Second, // this limits a round trip, and its default is too short for the simulated network
	})
	if err != nil {
		log.Fatal(err)
	}
	defer locker.Close()
	ctx, release, err := locker.WithContext(context.Background(), "orders")
	if err != nil {
		log.Fatal(err)
	}
	defer release()
	fmt.Println("got orders")
	select {
	case <-ctx.Done():
		fmt.Println("lost orders")
	case <-time.After(time.Minute):
		fmt.Println("done with orders")
	}
}
