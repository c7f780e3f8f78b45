package recorded

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
)

func mustCheckInBatches(t *testing.T, size int, o Options, files ...string) *Result {
	t.Helper()
	r, err := checkInBatches(size, o, files...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func findingOn(r *Result, name invariants.Name) Finding {
	return r.Findings[slices.Index(invariants.Names(), name)]
}

// severalResources joins some random histories, each with its own resource, workers and tasks.
func severalResources(t *testing.T, seed uint64) (files []string, truth []invariants.Violation) {
	r := rand.New(rand.NewPCG(seed, 3))
	own := regexp.MustCompile(`"(actor|resource|key|intent)":"?(\w+)"?`)
	remote := r.IntN(2) == 0
	u := []time.Duration{0, 100 * time.Millisecond}[seed%2]
	for len(files) < 3 {
		h := chaos(r)
		h.Setup.Targets[0].Remote = remote
		log := logOf(t, r, h, u, seed%3 == 0, seed%5 == 0)
		if !strings.Contains(log, "settled") {
			files = append(files, own.ReplaceAllString(log, fmt.Sprintf(`"$1":"$2-%d"`, len(files))))
			truth = append(truth, invariants.Check(h, invariants.Names())...)
		}
	}
	return files, truth
}

func TestBatchesGiveTheVerdictsOfTheWhole(t *testing.T) {
	for seed := range uint64(*rounds / 8) {
		files, truth := severalResources(t, seed)
		whole := mustCheck(t, Options{}, files...)
		split := mustCheckInBatches(t, 1, Options{}, files...)
		if !split.Excerpt || whole.Excerpt || split.EventCount != len(whole.History.Events) || split.ResourceCount != 3 {
			t.Fatalf("seed %d: %d events on %d resources, and the whole has %d",
				seed, split.EventCount, split.ResourceCount, len(whole.History.Events))
		}
		for i, f := range split.Findings {
			broken := slices.ContainsFunc(truth, func(v invariants.Violation) bool { return v.Invariant == f.Invariant })
			want := whole.Findings[i]
			// A worker's tangled spans leave only their own batch open, so a batch may settle more than the whole.
			spans := f.Invariant == invariants.BoundedHold || f.Invariant == invariants.ExclusiveWork
			wrong := f.Answer == Broken && !broken || f.Answer == Holds && broken
			if f.Answer != want.Answer && (!spans || wrong) {
				t.Fatalf("seed %d: got %+v, the whole gives %+v, and the truth is %v", seed, f, want, truth)
			}
			if f.Answer == Holds && !spans && f.Why != want.Why {
				t.Fatalf("seed %d: %s covers %q, and not %q", seed, f.Invariant, f.Why, want.Why)
			}
			if f.Answer == Broken && !spans && split.Places[f.Event] != whole.Places[want.Event] {
				t.Fatalf(
					"seed %d: %s is at %s, and not %s",
					seed,
					f.Invariant,
					split.Places[f.Event],
					whole.Places[want.Event],
				)
			}
		}
		writes := Options{Invariants: invariants.Names()[:5]}
		got := victimsOf(mustCheckInBatches(t, 1, writes, files...))
		want := victimsOf(mustCheck(t, writes, files...))
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d:\n got %q\nwant %q", seed, got, want)
		}
	}
}

func TestWhatOneBatchMustKnowOfAnother(t *testing.T) {
	const stale = "1 wrote B token=2 resource=r; 2 wrote A token=1 resource=r;"
	const contradictory = "4 wrote A version=2 resource=s; 3 wrote B version=3 resource=s"
	for why, c := range map[string]struct {
		name   invariants.Name
		script string
		want   Answer
	}{
		"a later batch shows the clocks to be wrong": {"token-order", stale + contradictory, CannotTell},
		"an earlier one does":                        {"token-order", contradictory + ";" + stale + "5 noted", CannotTell},
		"it shows the file to be out of order": {
			"token-order", "5 read C resource=s; 1 wrote B token=2 resource=r; 1 wrote A token=1 resource=r", CannotTell,
		},
		"it shows that releases are logged": {
			"single-writer", "1 granted A ttl=9 resource=r; 2 granted B resource=r; 3 released C resource=s", Broken,
		},
		"a task writes two resources": {
			"no-partial-effect", "1 wrote A intent=x resource=r; 2 wrote A intent=x resource=s", CannotTell,
		},
		"a write with no intent may be the task's": {
			"honest-outcome", "1 assigned A intent=x resource=r; 2 wrote A resource=s; 3 finished A intent=x outcome=committed",
			CannotTell,
		},
		"two effects may be one task's": {"at-most-once", "1 effect A resource=r; 2 effect A resource=s", CannotTell},
		"a worker dies for all its resources": {
			"exclusive-work", "1 work-began A resource=r; 2 died A resource=s; 3 work-began B resource=r; 4 read C resource=s", Holds,
		},
		"a closing line names no resource": {
			"exclusive-work", "1 work-began A resource=r; 2 work-ended A; 3 work-began B resource=r; 4 read C resource=s", Holds,
		},
		"a release names only its grant": {
			"single-writer", "0 read C resource=s; 1 granted A grant=g resource=r; 2 released grant=g; 3 granted B resource=r", Holds,
		},
		"an alias is its resource": {
			"token-order",
			`"resources":[{"name":"r","aliases":["q"]}]; 1 wrote B token=2 resource=r; 2 wrote A token=1 resource=q; 3 read resource=s`,
			Broken,
		},
		"something happens after the end": {
			"progress", `"records":["finished"]; 1 assigned A intent=x resource=r; 5 settled; 6 read B resource=s`, CannotTell,
		},
	} {
		for _, size := range []int{1, histfile.MaxHeld} {
			f := findingOn(mustCheckInBatches(t, size, Options{}, short(c.script)), c.name)
			if f.Answer != c.want {
				t.Errorf("%s, in batches of %d: got %s (%s), want %s", why, size, f.Answer, f.Why, c.want)
			}
		}
	}
}

func TestAnExcerptLeadsUpToTheViolation(t *testing.T) {
	log := busyLog(1000) + short("20000 wrote Z intent=late resource=r3 token=1 expected=100 version=101")
	r := mustCheckInBatches(t, 500, Options{Invariants: []invariants.Name{invariants.TokenOrder}}, log)
	at := r.Broken[0].Event
	if len(r.History.Events) != leadUpEvents || r.EventCount != 4001 || r.ResourceCount != 10 || r.Places[at].Line != 4001 {
		t.Errorf("kept %d of %d events, and blamed %s", len(r.History.Events), r.EventCount, r.Places[at])
	}
	got := r.Sentence(at-1, "")
	if got != "w6 releases r3: token 100." {
		t.Errorf("the event before it is %q", got)
	}
}

// BenchmarkLongHistory reports the most memory that the process has held, which must not grow with the history.
func BenchmarkLongHistory(b *testing.B) {
	for _, events := range []int{250_000, 1_000_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			for b.Loop() {
				source, sink := io.Pipe()
				go func() { sink.CloseWithError(writeBusyLog(sink, events/4, 1000)) }()
				var log histfile.Log
				readErr := log.Read("busy", source)
				r, err := CheckBriefly(&log, Options{}, nil)
				err = errors.Join(readErr, err, log.Close())
				if err != nil || r.Verdict != sim.Holds {
					b.Fatal(r, err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys>>20), "peak-MB")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
		})
	}
}
