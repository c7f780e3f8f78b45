package bubble

import (
	"errors"
	"fmt"
	mathrand "math/rand"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/cryptotest"
	"testing/synctest"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/invariants"
)

// takeGlobals lets runs seed the global sources of randomness, until the test ends.
func takeGlobals(t *testing.T) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf(
				"bubble: each run seeds the global sources of randomness, so the test cannot be parallel: %v",
				value,
			)
		}
	}()
	// Without the first setting rand.Seed does nothing. The second puts labels in stack dumps.
	t.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",randseednop=0,tracebacklabels=1", ","))
	t.Cleanup(func() { seedMathRand(rand.Uint64()) })
	return nil
}

func seedMathRand(seed uint64) {
	mathrand.Seed(int64(seed)) //nolint:staticcheck // the code under test uses the global source
}

// play makes one run in a new bubble, on a goroutine that it can abandon.
func (p *plan) play(t *testing.T, c search.Choices) (*outcome, error) {
	w := &World{plan: p, record: record{
		texts: map[string]int32{}, evaluated: map[invariants.Name]int64{}, harmless: map[int]bool{},
	}}
	// Outside the bubble, so that an abandoned run that does end cannot reset them under a later one.
	seedMathRand(c.Random)
	cryptotest.SetGlobalRandom(t, c.Random)
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }() // synctest panics if goroutines remain
		synctest.Test(t, func(*testing.T) {
			done := make(chan struct{})
			go func() { // of its own, in case the user's code calls Goexit on it
				defer close(done)
				w.schedule(c)
			}()
			<-done
		})
	}()
	panicked, stalled := w.watch(ended)

	w.mu.Lock()
	w.abandoned = true
	bubble := w.bubble
	w.mu.Unlock()
	// The dump is taken without the lock, or a goroutine might be seen waiting for that.
	var left []goroutine
	if stalled || panicked != nil {
		left = goroutinesOf(bubble)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case panicked != nil && !strings.HasPrefix(fmt.Sprint(panicked), "deadlock"):
		return nil, fmt.Errorf("%v", panicked)
	case w.err != nil:
		return nil, w.err
	case w.serving != nil && (stalled || panicked != nil && !w.stopped):
		return nil, fmt.Errorf("the serve function of the call at %s never returned; it cannot sleep, wait or make a call",
			w.serving.site())
	case stalled:
		w.explainStall(left)
	case panicked != nil && !w.started && !w.stopped:
		return nil, errors.New("the setup function waits for ever; it should only build the world")
	case panicked != nil && !w.stopped && !w.cutOff:
		w.explainLeftovers(left)
	}
	o := w.judge()
	o.littered = panicked != nil
	o.stalled = stalled
	return o, nil
}

// watch waits for the run to end, or for the scheduler to stand still for too long.
func (w *World) watch(ended <-chan any) (panicked any, stalled bool) {
	tick, stop := watchdog.Start(w.plan.Patience)
	defer stop()
	for seen, still := int64(0), 0; still < watchdog.Ticks; still++ {
		select {
		case panicked = <-ended:
			return panicked, false
		case <-tick:
			if now := w.progress.Load(); now != seen {
				seen, still = now, -1
			}
		}
	}
	return nil, true
}
