package process

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxIdle bounds the processes that wait for another life. A search needs one for each process of each job.
	maxIdle = 32
	// cleanUpTime is how long a shim may take to forget a life, before another process is started in its place.
	cleanUpTime = 5 * time.Second
)

// A reuser is a Launcher for a shim that can forget one life of its program and start the next.
type reuser struct {
	mu   sync.Mutex
	idle []*reusable // the longest idle first
}

// NewReuser returns a Launcher that keeps an OS process when its life ends, for another with the same command line,
// directory and environment.
func NewReuser() Launcher { return &reuser{} }

// A reusable is an OS process that outlives its lives, as do its control socket and its output.
type reusable struct {
	osProcess
	reuser          *reuser
	key             string
	control, output int
	ended           bool
}

func (r *reuser) launch(spec *Spec, files descriptors) (osProcess, error) {
	key := strings.Join(slices.Concat([]string{spec.Dir}, spec.Args, []string{""}, spec.Env), "\x00")
	for !spec.Fresh {
		p := r.take(key)
		if p == nil {
			break
		}
		if p.isReady() && p.attach(files) == nil {
			return p, nil
		}
		p.kill()
	}
	return r.start(key, spec, files)
}

// take prefers the process that ran last, whose code is the most likely to have been optimized.
func (r *reuser) take(key string) *reusable {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, p := range slices.Backward(r.idle) {
		if p.key == key {
			r.idle = slices.Delete(r.idle, i, i+1)
			return p
		}
	}
	return nil
}

func (r *reuser) start(key string, spec *Spec, files descriptors) (osProcess, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	for _, end := range pair {
		file := os.NewFile(uintptr(end), "pair")
		defer func() { _ = file.Close() }()
		files.more = append(files.more, file)
	}
	started, err := execute(spec, files)
	if err != nil {
		return nil, err
	}
	p := &reusable{osProcess: started, reuser: r, key: key}
	var outputErr error
	p.control, err = unix.FcntlInt(uintptr(files.peer), unix.F_DUPFD_CLOEXEC, 0)
	p.output, outputErr = unix.FcntlInt(files.output.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err := errors.Join(err, outputErr); err != nil {
		p.kill()
		return nil, err
	}
	return p, nil
}

func (r *reuser) Close() error {
	for _, p := range r.idle {
		p.kill()
	}
	r.idle = nil
	return nil
}

// endLife tells the shim to forget its life, and keeps the process for another.
func (p *reusable) endLife() {
	if p.ended {
		return
	}
	_ = p.send("end\n") // a dead process shows in isReady
	r := p.reuser
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, p)
	if len(r.idle) > maxIdle {
		r.idle[0].kill()
		r.idle = r.idle[1:]
	}
}

// isReady waits until the shim has forgotten its last life. One that cannot, exits.
func (p *reusable) isReady() bool {
	var answer [16]byte
	for deadline := time.Now().Add(cleanUpTime); time.Now().Before(deadline); {
		n, err := unix.Read(p.control, answer[:]) // for watchInterval at most
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			return err == nil && string(answer[:n]) == "ready\n"
		}
	}
	return false
}

// attach puts the process's own control socket and output in the place of those that were made for a new one.
func (p *reusable) attach(files descriptors) error {
	if err := errors.Join(unix.Ftruncate(p.output, 0), p.send(fmt.Sprintf("dir %s\n", files.dir.Name()))); err != nil {
		return err
	}
	return errors.Join(
		unix.Dup3(p.control, files.peer, unix.O_CLOEXEC),
		unix.Dup3(p.output, int(files.output.Fd()), unix.O_CLOEXEC),
	)
}

func (p *reusable) send(message string) error {
	_, err := unix.SendmsgN(p.control, []byte(message), nil, nil, unix.MSG_NOSIGNAL)
	return err
}

func (p *reusable) kill() {
	_ = unix.Kill(-p.pid(), unix.SIGKILL) // it may have ended by itself
	p.wait()
}

func (p *reusable) wait() int {
	p.ended = true
	closeDescriptor(&p.control)
	closeDescriptor(&p.output)
	return p.osProcess.wait()
}
