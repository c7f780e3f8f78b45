// Forms of a lock in Redis. Its argument names one. Process worker-2 comes a second after worker-1.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
)

var (
	ctx     = context.Background()
	client  = redis.NewClient(&redis.Options{Addr: os.Getenv("STORE")})
	name, _ = os.Hostname()
)

// form has a lock's scripts, in which K is its key and ME the process. Claim and renew return 1 if they succeed.
type form struct{ claim, renew, release string }

const (
	setIfFree    = `if redis.call("SET", K, ME, "NX", "PX", 10000) then return 1 end`
	renewIfMine  = `if redis.call("GET", K) == ME then return redis.call("PEXPIRE", K, 10000) end`
	deleteIfMine = `if redis.call("GET", K) == ME then redis.call("DEL", K) end`
	setOwner     = `redis.call("HSET", K, "owner", ME) return redis.call("PEXPIRE", K, 10000)`
	ifOwner      = `if redis.call("HGET", K, "owner") == ME then `
)

var forms = map[string]form{
	"plain":    {setIfFree, renewIfMine, deleteIfMine},
	"constant": {claim: `redis.call("SET", K, 1, "PX", 10000) return 1`},
	"swapped":  {claim: `if not redis.call("GETSET", K, 1) then return 1 end`, release: `redis.call("DEL", K)`},
	"helped":   {claim: setIfFree + ` redis.call("PEXPIRE", K, 10000)`, release: deleteIfMine},
	"repaired": {
		claim:   `if redis.call("SETNX", K, ME) == 1 then return 1 end redis.call("PEXPIRE", K, 10000)`,
		renew:   renewIfMine,
		release: deleteIfMine,
	},
	"renamed": {claim: `redis.call("SET", "new", 1, "PX", 10000) redis.call("RENAME", "new", K) return 1`},
	"stolen":  {claim: `redis.call("PTTL", K) ` + setOwner},
	"counted": {
		claim: `if redis.call("EXISTS", K) == 0 then redis.call("HINCRBY", K, ME, 1) return 1 end`,
		renew: `redis.call("HINCRBY", K, ME, 1) return 1`, release: `redis.call("DEL", K)`,
	},
	"waiters": {
		claim:   `if redis.call("HEXISTS", K, "owner") == 0 then ` + setOwner + ` end redis.call("HINCRBY", K, "waiting", 1)`,
		release: ifOwner + `redis.call("HDEL", K, "owner") end`,
	},
	"blanked": {
		claim:   `if (redis.call("HGET", K, "owner") or "") == "" then ` + setOwner + ` end`,
		release: ifOwner + `redis.call("HSET", K, "owner", "") end`,
	},
}

func succeeds(script string) bool {
	result, _ := client.Eval(ctx, "local K, ME = KEYS[1], ARGV[1] "+script+" ", []string{"lock:7"}, name).Int()
	return result == 1
}

// retake wins two of three servers, while the first still has the key of an earlier try.
func retake() {
	client.SetNX(ctx, "lock:7", "old", 10*time.Second)
	time.Sleep(9 * time.Second)
	for _, address := range []string{"second:6379", "third:6379"} {
		redis.NewClient(&redis.Options{Addr: address}).SetNX(ctx, "lock:7", "new", 10*time.Second)
	}
	fmt.Println("holds")
	time.Sleep(5 * time.Second)
	client.Incr(ctx, "counter:7")
	fmt.Println("done")
}

// nest extends its lock for a long task, and then enters it again, which changes its value and leaves its deadline.
func nest() {
	for !succeeds(`if redis.call("HLEN", K) == 0 then redis.call("HSET", K, ME, 1) return redis.call("PEXPIRE", K, 10000) end`) {
		time.Sleep(time.Second)
	}
	fmt.Println("holds")
	time.Sleep(2 * time.Second)
	succeeds(`return redis.call("PEXPIRE", K, 60000)`)
	time.Sleep(2 * time.Second)
	client.Get(ctx, "settings")
	time.Sleep(time.Second)
	succeeds(forms["counted"].renew)
	time.Sleep(20 * time.Second)
	client.Incr(ctx, "counter:7")
	fmt.Println("done")
	succeeds(forms["counted"].release)
}

func main() {
	switch os.Args[1] {
	case "retaken":
		retake()
		return
	case "nested":
		nest()
		return
	}
	lock := forms[os.Args[1]]
	if name == "worker-2" {
		time.Sleep(time.Second)
	}
	for !succeeds(lock.claim) {
		time.Sleep(time.Second)
	}
	fmt.Println("holds")
	for range 3 {
		time.Sleep(2 * time.Second)
		if lock.renew != "" && !succeeds(lock.renew) {
			fmt.Println("lost")
			return
		}
	}
	client.Incr(ctx, "counter:7")
	fmt.Println("done")
	succeeds(lock.release)
}
