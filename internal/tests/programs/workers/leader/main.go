// Command leader takes turns at a renewed Redis lock, and prints what it believes. FLAW names a mistake for it to make.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	key   = "lock:leader"
	lease = 6 * time.Second
	turn  = 15 * time.Second

	renewOwn   = `if redis.call("get", KEYS[1]) == ARGV[1] then return redis.call("pexpire", KEYS[1], ARGV[2]) end return 0`
	releaseOwn = `if redis.call("get", KEYS[1]) == ARGV[1] then return redis.call("del", KEYS[1]) end return 0`
	recreate   = `redis.call("set", KEYS[1], ARGV[1], "nx", "px", ARGV[2]) `
)

var (
	flaw   = os.Getenv("FLAW")
	client = redis.NewClient(&redis.Options{Addr: os.Getenv("ADDR"), MaxRetries: -1, ContextTimeoutEnabled: true})
)

func main() {
	for range 2 {
		owner := rand.Text()
		deadline := acquire(owner)
		fmt.Println("holds leader")
		if hold(owner, deadline) {
			fmt.Println("done with leader")
		} else {
			fmt.Println("lost leader")
		}
		if flaw != "never releases" {
			release(owner)
		}
		time.Sleep(2 * time.Second)
	}
}

// acquire returns the moment until which the lock can be trusted.
func acquire(owner string) time.Time {
	for {
		deadline := time.Now().Add(lease)
		granted, err := claim(owner)
		if granted && time.Now().Before(deadline) || err != nil && flaw == "takes an error for a grant" {
			return deadline
		}
		if granted || err != nil {
			release(owner)
		}
		if flaw != "spins" {
			time.Sleep(500 * time.Millisecond)
		}
	}
}

func claim(owner string) (bool, error) {
	ctx := context.Background()
	if flaw != "sets the expiry apart" {
		return client.SetNX(ctx, key, owner, lease).Result()
	}
	granted, err := client.SetNX(ctx, key, owner, 0).Result()
	if granted {
		err = client.Expire(ctx, key, lease).Err()
	}
	return granted, err
}

// hold renews the lock for one turn, and reports whether it was kept.
func hold(owner string, deadline time.Time) bool {
	script := renewOwn
	if flaw == "recreates" {
		script = recreate + renewOwn
	}
	for range turn / time.Second {
		time.Sleep(time.Second)
		if flaw == "renews too late" { // which is in time unless the link is slow
			time.Sleep(lease - time.Second - 300*time.Millisecond)
		}
		limit := deadline
		if flaw == "outstays" || flaw == "recreates" {
			limit = time.Now().Add(time.Second)
		}
		ctx, cancel := context.WithDeadline(context.Background(), limit)
		sent := time.Now()
		renewed, err := client.Eval(ctx, script, []string{key}, owner, lease.Milliseconds()).Bool()
		cancel()
		switch {
		case renewed:
			deadline = sent.Add(lease)
			fmt.Println("renewed leader")
		case err == nil || time.Now().Add(time.Second).After(limit) && limit.Equal(deadline):
			return false
		}
	}
	return true
}

func release(owner string) {
	for client.Eval(context.Background(), releaseOwn, []string{key}, owner).Err() != nil {
		time.Sleep(200 * time.Millisecond)
	}
}
