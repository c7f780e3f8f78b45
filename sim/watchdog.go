package sim

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/search/watchdog"
)

// StuckError says that your own code never gave control back: it ran past
// [Options.Patience], or it called [runtime.Goexit], as t.Fatal does. Such a run
// cannot be shrunk. Go cannot stop a goroutine, so one that hangs is left behind.
type StuckError struct {
	// Seed replays the run. It is empty if the run was a script or a step in
	// shrinking, or if [Parts.Setup] was stuck before any run.
	Seed string
	// Cause says what the code did.
	Cause string
	// Stack shows where it hangs.
	Stack string

	inSetup bool
}

func (e *StuckError) Error() string {
	run := "a run told by a story"
	if e.Seed != "" {
		run = "the run of seed " + e.Seed
	} else if e.inSetup {
		run = "Setup, which should only declare"
	}
	return strings.TrimSpace(fmt.Sprintf("in %s, the code under test %s\n%s", run, e.Cause, e.Stack))
}

func stuck(run model.Watched, cause string) *StuckError {
	e := &StuckError{Cause: cause, inSetup: run.Setup}
	if run.Seeded {
		e.Seed = seeds.Of(run.Seed, run.Strategy).String()
	}
	return e
}

// unwatched reports whether there is code of the user's that no watchdog covers yet.
func (o *Options) unwatched() bool { return o.Parts.any() && o.Parts.watch == nil }

// watched calls do on a goroutine of its own, which it can abandon.
func watched[T any](ctx context.Context, o Options, do func(context.Context, Options) (*T, error)) (*T, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watch := model.NewWatch()
	o.Parts.watch = watch
	var (
		result   *T
		err      error
		panicked any
	)
	root, done := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(done)
		defer func() { panicked = recover() }()
		root <- goroutineID()
		result, err = do(ctx, o)
	}()

	tick, stop := watchdog.Start(o.Patience)
	defer stop()
	var exited *StuckError
	for {
		select {
		case run := <-watch.Exited:
			// The other jobs are waited for, since they may call t.Fatal too.
			if cancel(); exited == nil {
				exited = stuck(run, "called runtime.Goexit, as t.Fatal and t.Skip do; panic instead, and the run will be shrunk")
			}
		case <-tick:
			if run := watch.Tick(); run.Ticks > watchdog.Ticks {
				e := stuck(run, fmt.Sprintf("hung or spun for %s of real time; it must wait only through the simulator", o.Patience))
				e.Stack = stuckStack(<-root)
				return nil, e
			}
		case <-done:
			switch {
			case panicked != nil:
				panic(panicked)
			case len(watch.Exited) > 0:
				continue
			case exited != nil:
				return nil, exited
			case result == nil && err == nil:
				return nil, &StuckError{Cause: "called runtime.Goexit, as t.Fatal and t.Skip do"}
			}
			return result, err
		}
	}
}

var (
	stackHead   = regexp.MustCompile(`^goroutine (\d+) [^\[]*\[([^\]]*)\]`)
	stackParent = regexp.MustCompile(`(?m)^created by .* in goroutine (\d+)$`)
)

func goroutineID() string {
	buffer := make([]byte, 128)
	id, _, _ := strings.Cut(strings.TrimPrefix(string(buffer[:runtime.Stack(buffer, false)]), "goroutine "), " ")
	return id
}

// stuckStack finds a descendant of root that is inside the user's code, and returns those frames.
func stuckStack(root string) string {
	const engine = "\ngithub.com/fencesim/fencesim/internal/model."
	stacks := strings.Split(watchdog.Stacks(), "\n\n")
	parents := map[string]string{}
	for _, stack := range stacks {
		if head, parent := stackHead.FindStringSubmatch(stack), stackParent.FindStringSubmatch(stack); head != nil && parent != nil {
			parents[head[1]] = parent[1]
		}
	}
	for _, stack := range stacks {
		head := stackHead.FindStringSubmatch(stack)
		if head == nil || strings.HasPrefix(head[2], "coroutine") || !strings.Contains(stack, engine) {
			continue
		}
		for id := head[1]; id != ""; id = parents[id] {
			if id == root {
				lines := strings.Split(stack, "\n")
				return strings.Join(lines[:min(len(lines), 13)], "\n")
			}
		}
	}
	return ""
}
