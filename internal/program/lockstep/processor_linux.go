package lockstep

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// runs counts those that are under way.
var runs atomic.Int64

// processors has those that simrun may use, and a channel of the ones that no run has taken.
var processors = sync.OnceValues(func() (all *unix.CPUSet, free chan int) {
	all = &unix.CPUSet{}
	_ = unix.SchedGetaffinity(0, all) // with none, no run takes one
	free = make(chan int, all.Count())
	for number := 0; len(free) < cap(free); number++ {
		if all.IsSet(number) {
			free <- number
		}
	}
	return all, free
})

// BeginRun gives the calling goroutine a processor of its own until end is called, if there are as many runs as
// processors. Linux would move a run's processes among them at every step, and leave their caches behind. With fewer runs
// than that, it is better placed to choose.
func BeginRun() (end func()) {
	all, free := processors()
	if runs.Add(1) != int64(cap(free)) {
		return func() { runs.Add(-1) }
	}
	number := <-free // each of the other runs has one at most
	var own unix.CPUSet
	own.Set(number)
	runtime.LockOSThread()
	_ = unix.SchedSetaffinity(0, &own) // only speed depends on these
	return func() {
		_ = unix.SchedSetaffinity(0, all)
		runtime.UnlockOSThread()
		free <- number
		runs.Add(-1)
	}
}

// Join has a process run where the calling goroutine may.
func Join(pid int) {
	var own unix.CPUSet
	if unix.SchedGetaffinity(0, &own) == nil {
		_ = unix.SchedSetaffinity(pid, &own) // only speed depends on it
	}
}
