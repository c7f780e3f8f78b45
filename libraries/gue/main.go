// A worker on gue, as its README has it: a hook logs each finished job, in the job's own transaction.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/vgarvardt/gue/v5"
	"github.com/vgarvardt/gue/v5/adapter/pgxv5"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	client, err := gue.NewClient(pgxv5.NewConnPool(pool))
	if err != nil {
		log.Fatal(err)
	}
	workers, err := gue.NewWorkerPool(client, gue.WorkMap{"PrintName": work}, 1, gue.WithPoolHooksJobDone(logFinished))
	if err != nil {
		log.Fatal(err)
	}
	if err := workers.Run(ctx); err != nil {
		log.Fatal(err)
	}
}

func work(context.Context, *gue.Job) error {
	time.Sleep(5 * time.Second)
	return nil
}

func logFinished(ctx context.Context, job *gue.Job, failure error) {
	if failure != nil {
		return
	}
	if _, err := job.Tx().Exec(ctx, "INSERT INTO finished_jobs_log VALUES ($1)", job.ID.String()); err != nil {
		log.Println(err)
	}
}
