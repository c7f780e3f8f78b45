package command

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/spec"
)

const (
	defaultTimeout = 10 * time.Second
	// grace is how long a process may take to end once its input is closed.
	grace = time.Second
	// maxLine bounds one answer.
	maxLine = 64 << 10
)

// process is one running command. One goroutine uses it at a time.
type process struct {
	role    role
	command spec.Command

	cmd     *exec.Cmd
	group   *group
	in, out *os.File
	lines   *bufio.Reader
	stderr  tail
	// exited is closed once the process has ended and its standard error has been read.
	exited   chan struct{}
	watchdog *time.Timer
	hung     atomic.Bool
	// asked is the type of the last message, and said the answer to it.
	asked string
	said  []byte
}

func start(r role, c spec.Command) (*process, error) {
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	p := &process{role: r, command: c, exited: make(chan struct{})}
	if err := p.launch(); err != nil {
		return nil, &Error{role: r, args: c.Args, what: "could not be started: " + err.Error()}
	}
	p.lines = bufio.NewReaderSize(p.out, maxLine)
	p.watchdog = time.AfterFunc(c.Timeout, func() {
		p.hung.Store(true)
		p.kill()
	})
	a, err := p.exchange(hello{header{"hello"}, protocol, r})
	switch {
	case err != nil:
		return nil, err
	case a.Error != "":
		return nil, p.failed("refused to serve: " + text.Terminal(text.Shorten(a.Error, 300)))
	case a.Protocol != protocol:
		return nil, p.misspoke(fmt.Sprintf(`this simrun speaks protocol %d, so answer {"protocol": %[1]d}`, protocol))
	}
	return p, nil
}

func (p *process) launch() error {
	dir, err := filepath.Abs(p.command.Dir)
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf(
			"there is no folder %q to run it in; correct the scenario's %s.dir, or give the design with --scenario",
			p.command.Dir,
			p.role,
		)
	}
	program := filepath.FromSlash(p.command.Args[0])
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(dir, program)
	}
	p.cmd = exec.Command(program, p.command.Args[1:]...)
	// Python orders sets by a hash that differs from process to process, unless told otherwise.
	p.cmd.Dir = dir
	p.cmd.Env = append([]string{"PYTHONHASHSEED=0"}, os.Environ()...)
	// The pipes are our own, so that Wait neither closes them nor waits for whoever inherits them.
	var ours, theirs [3]*os.File
	defer func() { closeAll(theirs[:]...) }()
	for i := range ours {
		ours[i], theirs[i], err = os.Pipe()
		if err != nil {
			closeAll(ours[:]...)
			return err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0]
	p.cmd.Stdin = theirs[0]
	p.cmd.Stdout = theirs[1]
	p.cmd.Stderr = theirs[2]
	p.in = ours[0]
	p.out = ours[1]
	p.group, err = startGroup(p.cmd)
	if err != nil {
		closeAll(ours[:]...)
		if errors.Is(err, exec.ErrNotFound) {
			return fmt.Errorf(
				"%q is not on the PATH; install it, or write ./%s for a program in the scenario's folder",
				program,
				text.Terminal(program),
			)
		}
		return cmp.Or(errors.Unwrap(err), err)
	}
	go p.await(ours[2])
	return nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // nothing is buffered, and a nil or closed file only says so
	}
}

func (p *process) await(stderr *os.File) {
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(&p.stderr, stderr) // the tail has whatever came before an error
		close(drained)
	}()
	_ = p.cmd.Wait() // ProcessState says how it ended
	p.group.end()
	select {
	case <-drained:
	case <-time.After(grace): // something that left the group holds the pipe
	}
	closeAll(stderr)
	close(p.exited)
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	closeAll(p.in, p.out)
}

// close asks the process to end, by closing its input, and then makes sure.
func (p *process) close() {
	closeAll(p.in)
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	p.kill()
	<-p.exited
}

// exchange sends a message and reads its answer. After an error, the process has ended.
func (p *process) exchange(m message) (a answer, err error) {
	line, err := json.Marshal(m)
	if err != nil {
		return a, p.failed("could not be sent a message: " + err.Error())
	}
	p.asked = m.kind()
	p.watchdog.Reset(p.command.Timeout)
	// If it has gone, its last words are still worth reading.
	_, _ = p.in.Write(append(line, '\n'))
	p.said, err = p.lines.ReadSlice('\n')
	if !p.watchdog.Stop() || p.hung.Load() {
		advice := "look for a loop or a wait in real time"
		if p.asked == "hello" { // whatever has answered once knows how to
			advice = "end each answer with a newline and flush it"
		}
		return a, p.failed(fmt.Sprintf("did not answer %q within %s; %s, or raise %s.command_timeout",
			p.asked, text.Duration(p.command.Timeout), advice, p.role))
	}
	p.said = bytes.TrimSpace(bytes.TrimPrefix(p.said, []byte("\ufeff")))
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return a, p.misspoke(fmt.Sprintf("an answer is a line of at most %d KiB", maxLine>>10))
	case err != nil:
		return a, p.gone()
	case len(p.said) == 0 || p.said[0] != '{' || !json.Valid(p.said):
		rule := "each answer is one JSON object on a line, and anything else belongs on standard error"
		if p.asked == "hello" {
			rule += "; if you use a fencesim client, import it before anything prints"
		}
		return a, p.misspoke(rule)
	}
	decoder := json.NewDecoder(bytes.NewReader(p.said))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&a); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return a, p.misspoke(fmt.Sprintf("%q cannot be a JSON %s", wrong.Field, text.Shorten(wrong.Value, 40)))
		}
		return a, p.misspoke(text.Terminal(text.Shorten(strings.TrimPrefix(err.Error(), "json: "), 300)))
	}
	if p.lines.Buffered() > 0 {
		return a, p.misspoke("it printed more after that, and each message gets exactly one line")
	}
	return a, nil
}

func (p *process) gone() error {
	select {
	case <-p.exited:
		return p.failed(fmt.Sprintf("ended (%s) before it answered %q", p.cmd.ProcessState, p.asked))
	case <-time.After(2 * grace):
		return p.failed(fmt.Sprintf("closed its standard output before it answered %q", p.asked))
	}
}

// misspoke ends the process for its last answer.
func (p *process) misspoke(rule string) error {
	said := cmp.Or(text.Terminal(text.Shorten(string(p.said), 200)), "an empty line")
	return p.failed(fmt.Sprintf("broke the protocol: %s\nit answered %q with: %s", rule, p.asked, said))
}

func (p *process) failed(what string) error {
	p.kill()
	<-p.exited
	return &Error{p.role, p.command.Args, what, p.stderr.String()}
}
