package preload

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// watch is the script of a process that outlives simrun. Its input ends when simrun does, however that comes
// about. It then signals the server, and removes the folder once the server has had time to go.
const watch = `read -r _; kill "-$1" "$2"; sleep 2; rm -rf -- "$3"`

// Daemon is a running server that ends when simrun does, even if simrun is killed.
type Daemon struct {
	// Done is closed when the server has exited.
	Done <-chan struct{}

	server  *exec.Cmd
	stop    os.Signal
	watcher *exec.Cmd
}

// Start starts a server on this clock. The signal stop must end it and its children at once.
// If simrun dies first, the clock's folder is removed as well.
func (c *Clock) Start(server *exec.Cmd, stop syscall.Signal) (*Daemon, error) {
	server.Env = append(server.Environ(), c.Env()...)
	detach(server)
	if err := server.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(done)
	}()
	d := &Daemon{Done: done, server: server, stop: stop}
	d.watcher = exec.Command("/bin/sh", "-c", watch, "sh", strconv.Itoa(int(stop)), strconv.Itoa(server.Process.Pid), c.dir)
	detach(d.watcher)
	_, err := d.watcher.StdinPipe() // the command keeps our end open until Wait
	if err == nil {
		err = d.watcher.Start()
	}
	if err != nil {
		return nil, errors.Join(err, server.Process.Signal(stop))
	}
	return d, nil
}

// Stop ends the server, and waits until it has gone.
func (d *Daemon) Stop() {
	_ = d.server.Process.Signal(d.stop) // it may have exited already
	<-d.Done
	_ = d.watcher.Process.Kill()
	_ = d.watcher.Wait()
}
