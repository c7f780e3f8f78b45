// A client and a server of asynq, as its README has them. The first process also enqueues the task.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/hibiken/asynq"
)

func main() {
	redis := asynq.RedisClientOpt{Addr: os.Getenv("REDIS_ADDR")}
	if os.Getenv("PROCESS") == "worker-1" {
		enqueue(asynq.NewClient(redis))
	}
	server := asynq.NewServer(redis, asynq.Config{Concurrency: 1, LogLevel: asynq.FatalLevel})
	if err := server.Run(asynq.HandlerFunc(deliver)); err != nil {
		log.Fatal(err)
	}
}

// enqueue gives the task an ID and keeps it, so that a restart does not add a second.
func enqueue(client *asynq.Client) {
	_, err := client.Enqueue(asynq.NewTask("email:deliver", nil), asynq.TaskID("email"), asynq.Retention(time.Hour))
	if err != nil && !errors.Is(err, asynq.ErrTaskIDConflict) {
		log.Fatal(err)
	}
}

func deliver(ctx context.Context, _ *asynq.Task) error {
	fmt.Println("got email")
	select {
	case <-ctx.Done():
		fmt.Println("lost email")
		return ctx.Err()
	case <-time.After(2 * time.Minute):
		fmt.Println("done with email")
		return nil
	}
}
