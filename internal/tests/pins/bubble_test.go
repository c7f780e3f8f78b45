package pins

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

const bubbleTTL = 4 * time.Second

var errHeld = errors.New("held")

// counters is a world in which two processes add to a resource under a lease.
func counters(checks fence.Checks) func(*bubble.World) {
	return func(w *bubble.World) {
		var (
			issued  fence.Token
			expires time.Time
		)
		leases := w.Service("leases")
		orders := w.Resource("orders", checks)
		claim := func() (fence.Token, error) {
			if leases.Now().Before(expires) {
				return 0, errHeld
			}
			issued++
			expires = leases.Now().Add(bubbleTTL)
			return issued, nil
		}
		attempt := func(ctx context.Context, p *bubble.Process) {
			ctx, cancel := context.WithTimeout(ctx, bubbleTTL*9/10)
			defer cancel()
			token, err := bubble.Call(ctx, p, leases, "claim", "orders", claim)
			if err != nil {
				return
			}
			defer p.Believe(orders, token)()
			if n, err := orders.Read(ctx, p, token); err == nil {
				_ = orders.Write(ctx, p, token, n+1) // a refusal ends the attempt
			}
		}
		for i, name := range []string{"A", "B"} {
			w.Process(name, func(ctx context.Context, p *bubble.Process) {
				for ctx.Err() == nil {
					attempt(ctx, p)
					time.Sleep(time.Second + time.Duration(i)*37*time.Millisecond)
				}
			})
		}
	}
}

func TestBubbleSeeds(t *testing.T) {
	var b strings.Builder
	for _, search := range []sim.Search{sim.Mixed, sim.Random, sim.Swarm, sim.PCT} {
		config := bubble.Config{TTL: bubbleTTL, Runs: 60, Search: search}
		fenced := bubble.Search(t, config, counters(fence.Checks{HighestToken: true, FencedReads: true}))
		fmt.Fprintf(&b, "%s fenced: %d calls, digest %s\n", search, fenced.Calls, fenced.Digest)
		unfenced := bubble.Search(t, config, counters(fence.Checks{}))
		fmt.Fprintf(&b, "%s unfenced: %d calls, digest %s\n", search, unfenced.Calls, unfenced.Digest)
		for i, f := range unfenced.Broken {
			hash := hashOf(unfenced.Reruns[i].First)
			fmt.Fprintf(&b, "  %s: seed %s, digest %s, history %s\n", f.Invariant, f.Seed, f.Digest, hash)
		}
	}
	testkit.Golden(t, "testdata/bubble.txt", b.String())
}

// Check fails the test whose saved failure still fails, so that test runs in a process of its own.
func TestBubbleSavedFailure(t *testing.T) {
	const inChild = "FENCESIM_PINS_CHILD"
	if os.Getenv(inChild) != "" {
		bubble.Check(t, bubble.Config{TTL: bubbleTTL}, counters(fence.Checks{}))
		return
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir+"/testdata/fencesim/"+t.Name(), os.DirFS("testdata/saved/bubble")); err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	child.Dir = dir
	child.Env = append(os.Environ(), inChild+"=1")
	report, err := child.CombinedOutput()
	if err == nil {
		t.Fatalf("the saved failure passes:\n%s", report)
	}
	for _, want := range []string{
		"still fails",
		"0.04s  A's write to store arrives a second time after 5.01s.",
		"4.17s  A's write lands (token 2)",
		"5.05s  A's write lands (token 1)",
	} {
		if !strings.Contains(string(report), want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
}
