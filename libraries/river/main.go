// A River client, as its README has it. River tells of its leadership only in its log, so the worker prints what that says.
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

type sortArgs struct{}

func (sortArgs) Kind() string { return "sort" }

func main() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	leadership := &leadershipLog{}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[sortArgs]) error { return nil }))
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 100}},
		Workers:           workers,
		FetchPollInterval: time.Minute, // there are no jobs
		Logger:            slog.New(leadership),
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := client.Start(ctx); err != nil {
		log.Fatal(err)
	}
	leadership.set(&leadership.started, true)
	stopping, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	<-stopping.Done()
	fmt.Println("done with leadership")
	if err := client.Stop(ctx); err != nil {
		log.Fatal(err)
	}
}

// leadershipLog prints a line whenever the client starts or stops the services that only a leader runs. It waits
// for Start to succeed, since one that fails stops them and logs no change.
type leadershipLog struct {
	mu               sync.Mutex
	started, elected bool
}

func (*leadershipLog) Enabled(context.Context, slog.Level) bool { return true }
func (l *leadershipLog) WithAttrs([]slog.Attr) slog.Handler     { return l }
func (l *leadershipLog) WithGroup(string) slog.Handler          { return l }

func (l *leadershipLog) Handle(_ context.Context, r slog.Record) error {
	if !strings.HasSuffix(r.Message, "Election change received") {
		return nil
	}
	for attr := range r.Attrs {
		if attr.Key == "is_leader" {
			l.set(&l.elected, attr.Value.Bool())
		}
	}
	return nil
}

func (l *leadershipLog) set(field *bool, value bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	led := l.started && l.elected
	*field = value
	switch leads := l.started && l.elected; {
	case leads && !led:
		fmt.Println("got leadership")
	case led && !leads:
		fmt.Println("lost leadership")
	}
}
