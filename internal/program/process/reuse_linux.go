package process

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxIdle bounds the processes that wait for another life. A search needs one for each process of each job.
	maxIdle = 32
	// cleanUpTime is how long a shim may take to forget a life, before another process is started in its place.
	cleanUpTime = 5 * time.Second
	// preloadTime is how long it may take to load libraries, before each life is left to load them.
	preloadTime = time.Minute
)

// A reuser is a Launcher for a shim that can forget one life of its program and start the next.
type reuser struct {
	mu   sync.Mutex
	idle []*reusable // the longest idle first
	// preloads has one for each key.
	preloads map[string]*preload
}

// A preload is what the processes that are started in one way load ahead of their lives.
type preload struct {
	accepted atomic.Pointer[[]string]
	// reused counts the times that a process was ready for another life, and lost the times that one was not.
	reused, lost atomic.Int64
}

// modules has none once it is plain that processes do not last, since loading ahead takes as long as a few lives.
func (p *preload) modules() []string {
	const livesToPayOff = 4
	if lost := p.lost.Load(); lost >= livesToPayOff && p.reused.Load() < livesToPayOff*lost {
		return nil
	}
	return *p.accepted.Load()
}

// NewReuser returns a Launcher that keeps an OS process when its life ends, for another with the same command line,
// directory and environment.
func NewReuser() Launcher { return &reuser{preloads: map[string]*preload{}} }

func (r *reuser) launch(spec *Spec, files descriptors) (osProcess, error) {
	var modules []string
	if !spec.Fresh {
		modules = spec.Preload
	}
	key := spec.key(modules)
	ahead := r.preloadOf(key, modules)
	for !spec.Fresh {
		p := r.take(key)
		if p == nil {
			break
		}
		if p.answer(cleanUpTime) == "ready" && p.moveTo(files.dir) == nil {
			ahead.reused.Add(1)
			return p, p.attach(files)
		}
		ahead.lost.Add(1)
		p.kill()
	}
	p, err := r.startWithLibraries(key, spec, files.dir, ahead)
	if err != nil {
		return nil, err
	}
	return p, p.attach(files)
}

func (r *reuser) preloadOf(key string, modules []string) *preload {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.preloads[key] == nil {
		r.preloads[key] = &preload{}
		r.preloads[key].accepted.Store(&modules)
	}
	return r.preloads[key]
}

// startWithLibraries starts a process that has loaded as many of the modules as it can keep between lives.
func (r *reuser) startWithLibraries(key string, spec *Spec, dir *os.File, ahead *preload) (*reusable, error) {
	var p *reusable
	start := func(modules []string) (string, error) {
		p = &reusable{reuser: r, key: key, control: -1}
		if err := p.start(spec, dir); err != nil || len(modules) == 0 {
			return "ready", err
		}
		names := strings.Join(modules, " ")
		_ = p.send("preload " + names + "\n") // a dead process shows in the answer
		return cmp.Or(p.answer(preloadTime), "without "+names), nil
	}
	accepted, err := preloadWhatItCan(ahead.modules(), start, func() { p.kill() })
	if err != nil {
		return nil, err
	}
	ahead.accepted.Store(&accepted)
	return p, nil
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

func (r *reuser) Close() error {
	for _, p := range r.idle {
		p.kill()
	}
	r.idle = nil
	return nil
}
