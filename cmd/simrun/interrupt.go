package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoes is how long a repeat of a signal counts as the same one: timeout(1) and
// some wrappers send it both to the process and to its group.
const echoes = 500 * time.Millisecond

// interruptible is cancelled by the first Ctrl-C or SIGTERM from now until the command ends. The second one kills.
func (a *app) interruptible(parent context.Context) context.Context {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	forget := context.AfterFunc(ctx, func() {
		a.note("stopping, to report what has been found; interrupt again to quit at once")
		time.AfterFunc(echoes, stop)
	})
	a.endInterrupts = func() {
		if forget() {
			stop()
		}
	}
	return ctx
}

// deferInterrupts lets the files that a command has begun to write be finished, whatever a first signal says.
func (a *app) deferInterrupts() {
	if a.endInterrupts == nil {
		a.interruptible(context.Background())
	}
}
