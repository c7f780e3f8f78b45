// Uses of Redis that wait, push or abort. Process worker-1 listens, and worker-2 acts three seconds later.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

var ctx = context.Background()

func main() {
	protocol, _ := strconv.Atoi(os.Getenv("PROTOCOL"))
	client := redis.NewClient(&redis.Options{Addr: os.Getenv("STORE"), Protocol: protocol})
	if os.Getenv("LACKING") != "" {
		fmt.Println(client.Do(ctx, "FUNCTION", "LIST").Err())
		return
	}
	if os.Getenv("SCRIPT") != "" {
		hash := client.ScriptLoad(ctx, "return 1").Val()
		client.Get(ctx, "counter:7")
		time.Sleep(5 * time.Second)
		fmt.Println(redis.HasErrorPrefix(client.EvalSha(ctx, hash, nil).Err(), "NOSCRIPT"))
		return
	}
	if os.Getenv("TRACKING") != "" {
		track(os.Getenv("STORE"))
		return
	}
	if name, _ := os.Hostname(); name == "worker-2" {
		act(client)
		return
	}
	start := time.Now()
	say := func(what any, err error) { fmt.Println(time.Since(start).Round(time.Second), what, err) }
	say(client.BLPop(ctx, 2*time.Second, "queue").Result())
	say(client.BLPop(ctx, 0, "queue").Result())
	say(client.XRead(ctx, &redis.XReadArgs{Streams: []string{"stream", "$"}}).Result())
	news := client.PSubscribe(ctx, "news/*")
	for range 3 {
		message, err := news.ReceiveMessage(ctx)
		say(message, err)
	}
	say("watched", client.Watch(ctx, func(tx *redis.Tx) error {
		value, _ := tx.Get(ctx, "counter:7").Int()
		time.Sleep(4 * time.Second)
		_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Set(ctx, "counter:7", value+1, 0).Err() })
		return err
	}, "counter:7"))
}

// track reads a key of its own that is to expire, and waits in silence to be told that it has.
func track(addr string) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		log.Fatal(err)
	}
	key, _ := os.Hostname()
	for _, command := range []string{"HELLO 3", "CLIENT TRACKING ON", "SET " + key + " 1 EX 7", "GET " + key} {
		words := strings.Fields(command)
		fmt.Fprintf(conn, "*%d\r\n", len(words))
		for _, word := range words {
			fmt.Fprintf(conn, "$%d\r\n%s\r\n", len(word), word)
		}
	}
	start := time.Now()
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		if lines.Text() == key {
			fmt.Println(time.Since(start).Round(time.Second), "invalidated", key)
			return
		}
	}
}

func act(client *redis.Client) {
	for _, step := range []func(){
		func() { client.RPush(ctx, "queue", "job") },
		func() { client.XAdd(ctx, &redis.XAddArgs{Stream: "stream", ID: "5-0", Values: []string{"a", "b"}}) },
		func() { client.Publish(ctx, "news/a/b", "plain") },
		func() { client.Eval(ctx, `return redis.call("PUBLISH", "news/c", "script")`, nil) },
		func() {
			_, _ = client.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Publish(ctx, "news/d", "multi").Err() })
		},
		func() { client.Incr(ctx, "counter:7") },
	} {
		time.Sleep(3 * time.Second)
		step()
	}
}
