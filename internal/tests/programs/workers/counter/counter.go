// Package counter is a worker that reads a counter, works, and sometimes writes, in each of the ways in which teams do.
package counter

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"
)

// Mode is how a worker guards its write.
type Mode struct {
	Lock bool
	// Check is "", "version", "token", "fence" or "increment", or one that a single store adds.
	Check string
}

// Seen is what a read has shown, with the token or the fence under which it was made.
type Seen struct{ Value, Version, Fence int64 }

// Store is a lock and a counter, in one system.
type Store interface {
	Lock(ctx context.Context) (token int64, unlock func(), err error)
	Read(ctx context.Context, check string, token int64) (Seen, error)
	Write(ctx context.Context, check string, seen Seen) error
}

// Main runs a few tasks in the mode that the environment names.
func Main(store Store) {
	mode := Mode{Lock: os.Getenv("LOCK") == "true", Check: os.Getenv("CHECK")}
	for range 3 {
		if err := task(store, mode); err != nil {
			fmt.Println("failed:", err)
		}
		time.Sleep(rand.N(3 * time.Second))
	}
}

func task(store Store, mode Mode) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	var token int64
	if mode.Lock {
		granted, unlock, err := store.Lock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
		token = granted
	}
	seen, err := store.Read(ctx, mode.Check, token)
	if err != nil {
		return err
	}
	time.Sleep(rand.N(4 * time.Second))
	if rand.N(10) < 3 {
		return nil
	}
	return store.Write(ctx, mode.Check, seen)
}
