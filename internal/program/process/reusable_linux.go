package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fencesim/fencesim/internal/program/lockstep"
)

// A reusable is an OS process that outlives its lives, as do its control socket and its output.
type reusable struct {
	osProcess
	reuser  *reuser
	key     string
	control int
	printed printed
	ended   bool
}

func (p *reusable) start(spec *Spec, dir *os.File) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	files := descriptors{dir: dir}
	for _, end := range pair {
		file := os.NewFile(uintptr(end), "pair")
		defer func() { _ = file.Close() }()
		files.more = append(files.more, file)
	}
	p.control, files.control, err = newControlSocket()
	if err != nil {
		return err
	}
	defer func() { _ = files.control.Close() }()
	if err := p.printed.open(); err != nil {
		return err
	}
	files.output = p.printed.file
	p.osProcess, err = execute(spec, files)
	return err
}

// endLife tells the shim to forget its life, and keeps the process for another.
func (p *reusable) endLife() {
	if p.ended {
		return
	}
	_ = p.send("end\n") // a dead process shows in its answer
	r := p.reuser
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, p)
	if len(r.idle) > maxIdle {
		r.idle[0].kill()
		r.idle = r.idle[1:]
	}
}

// answer waits for the shim's next message. It is empty if the shim exits, or is silent for too long.
func (p *reusable) answer(patience time.Duration) string {
	var message []byte
	for !bytes.HasSuffix(message, []byte("\n")) {
		var buffer [512]byte
		n, err := lockstep.Receive(p.control, buffer[:], patience)
		if err != nil {
			return ""
		}
		message = append(message, buffer[:n]...)
	}
	return string(message[:len(message)-1])
}

// moveTo gives the process another machine's directory, and an empty output.
func (p *reusable) moveTo(dir *os.File) error {
	return errors.Join(p.printed.file.Truncate(0), p.send(fmt.Sprintf("dir %s\n", dir.Name())))
}

// attach puts the process's own control socket and output in the place of those that were made for the life.
func (p *reusable) attach(files descriptors) error {
	return errors.Join(
		unix.Dup3(p.control, files.peer, unix.O_CLOEXEC),
		unix.Dup3(int(p.printed.file.Fd()), int(files.output.Fd()), unix.O_CLOEXEC),
	)
}

func (p *reusable) send(message string) error {
	_, err := unix.SendmsgN(p.control, []byte(message), nil, nil, unix.MSG_NOSIGNAL)
	return err
}

func (p *reusable) kill() {
	if p.osProcess != nil {
		_ = unix.Kill(-p.pid(), unix.SIGKILL) // it may have ended by itself
		p.osProcess.wait()
	}
	p.release()
}

func (p *reusable) wait() int {
	p.release()
	return p.osProcess.wait()
}

func (p *reusable) release() {
	p.ended = true
	closeDescriptor(&p.control)
	p.printed.close()
}
