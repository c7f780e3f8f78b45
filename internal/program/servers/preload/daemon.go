package preload

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// watch is the script of a process that outlives simrun. Its input ends when simrun does, however that comes about. It
// then signals the server that its last line named, and removes the folder once the server has had time to go.
const watch = `while read -r line; do server=$line; done; [ -z "$server" ] || kill $server; sleep 2; rm -rf -- "$1"`

// daemon is a server that ends when simrun does, even if simrun is killed.
type daemon struct {
	watcher *exec.Cmd
	input   io.Writer

	// server is nil until it is started. The signal ends it and its children at once, and done is closed when it has exited.
	server *exec.Cmd
	signal syscall.Signal
	done   chan struct{}
}

func watchOver(dir string) (d *daemon, err error) {
	d = &daemon{watcher: exec.Command("/bin/sh", "-c", watch, "sh", dir)}
	detach(d.watcher)
	d.input, err = d.watcher.StdinPipe()
	if err == nil {
		err = d.watcher.Start()
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// Start starts a server on this clock, and calls connect until that succeeds. The signal must end the server and its
// children at once.
func (c *Clock) Start(ctx context.Context, server *exec.Cmd, signal syscall.Signal, connect func() error) error {
	var printed bytes.Buffer
	server.Env = append([]string{"TZ=UTC", "LC_ALL=C"}, c.env()...)
	server.Dir = c.Dir
	server.Stdout = &limited{&printed}
	server.Stderr = server.Stdout
	server.WaitDelay = time.Second
	detach(server)
	if err := server.Start(); err != nil {
		return err
	}
	d := c.daemon
	d.server = server
	d.signal = signal
	d.done = make(chan struct{})
	go func() {
		_ = server.Wait() // a server ends only by a signal, or by failing, which is then seen
		close(d.done)
	}()
	if _, err := fmt.Fprintf(d.input, "-%d %d\n", signal, server.Process.Pid); err != nil {
		return err
	}
	giveUp := time.After(patience)
	for {
		err := connect()
		if err == nil {
			return nil
		}
		select {
		case <-d.done:
			return fmt.Errorf("%s has exited, having printed:\n%s", server.Path, &printed)
		case <-giveUp:
			return fmt.Errorf("%s does not answer: %w", server.Path, err)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// limited keeps the start of what a server prints.
type limited struct{ kept *bytes.Buffer }

func (l *limited) Write(data []byte) (int, error) {
	l.kept.Write(data[:min(len(data), max(4096-l.kept.Len(), 0))])
	return len(data), nil
}

func (d *daemon) stop() {
	if d.server != nil {
		_ = d.server.Process.Signal(d.signal) // it may have exited already
		<-d.done
	}
	_ = d.watcher.Process.Kill() // it does not end by itself while simrun lives
	_ = d.watcher.Wait()
}
