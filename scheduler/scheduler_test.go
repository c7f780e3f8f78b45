package scheduler

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/scheduler/dist"
	"pgregory.net/rapid"
)

// A change here changes the run of every seed that anyone has kept.
func TestStreamIsPinned(t *testing.T) {
	var s stream
	s.seed(1, 2)
	got := fmt.Sprintf("%x %x %d %x", s.next(), s.next(), s.below(1000), Mix(3, 4))
	if want := "458cd94eb785b1f4 6d213c0a4cd4258e 997 7e77230a26747f0f"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestQueueAgainstASortedList(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		var q Queue
		var model []entry
		var serial uint32
		t.Repeat(map[string]func(*rapid.T){
			"queue": func(t *rapid.T) {
				at := q.Now() + time.Duration(rapid.IntRange(-1, 5).Draw(t, "wait"))
				serial++
				q.At(at, Event{Arg: serial})
				model = append(model, entry{at: max(at, q.Now()), Event: Event{Arg: serial}})
				slices.SortStableFunc(model, func(a, b entry) int { return int(a.at - b.at) })
			},
			"copy": func(*rapid.T) {
				var twin Queue
				twin.CopyFrom(&q)
				q.At(0, Event{})
				q = twin
			},
			"pop": func(t *rapid.T) {
				next, ok := q.Next()
				if ok != (len(model) > 0) {
					t.Fatalf("Next says %v with %d queued", ok, len(model))
				}
				if !ok {
					return
				}
				if e := q.Pop(); e != model[0].Event || q.Now() != model[0].at || next != q.Now() {
					t.Fatalf("popped %v at %v, want %v", e, q.Now(), model[0])
				}
				model = model[1:]
			},
		})
	})
}

func TestWhenIsTheInverseOfRead(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		span := func(label string) time.Duration { return time.Duration(rapid.Int64Range(0, 1e11).Draw(t, label)) }
		c, now := NewClock(rapid.SampledFrom([]int64{TrueRate, 900, 1100}).Draw(t, "natural")), time.Duration(0)
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			if now += span("later"); rapid.Bool().Draw(t, "jump") {
				c.Jump(now, span("ahead")-span("back"))
			} else {
				c.Run(now, rapid.SampledFrom([]int64{0, 500, 2000}).Draw(t, "rate"), span("spell"))
			}
		}
		now += span("last")
		reading := c.Read(now) + span("wait")
		at := c.When(now, reading)
		if at < now || at == Never || c.Read(at) < reading || at > now && c.Read(at-1) >= reading {
			t.Fatalf(
				"at %v the clock reads %v, and %v just before; want the first %v",
				at,
				c.Read(at),
				c.Read(at-1),
				reading,
			)
		}
	})
}

func TestClockSpells(t *testing.T) {
	var c Clock
	c.Run(10*time.Second, 0, 5*time.Second)
	if got := c.Read(20 * time.Second); got != 15*time.Second {
		t.Errorf("after a freeze of 5s it reads %v at 20s", got)
	}
	if got := c.After(20*time.Second, Never); got != Never {
		t.Errorf("an endless wait ends at %v", got)
	}
}

func TestOneActorsDrawsLeaveAnothersAlone(t *testing.T) {
	q := &Question{Form: HowLong, Waits: []dist.Dist{dist.Uniform(0, time.Hour)}}
	for _, strategy := range []Strategy{Random, Swarm, PCT, Mixed} {
		draws := func(noise int) (waits []time.Duration) {
			s := NewSeeded(2, 10, nil)
			s.Reset(7, strategy)
			for range 20 {
				for range noise {
					s.Choose(Label{Actor: 0}, q)
				}
				waits = append(waits, s.Choose(Label{Actor: 1}, q).Wait)
			}
			return waits
		}
		if quiet := draws(0); !slices.Equal(quiet, draws(3)) || quiet[0] == quiet[1] {
			t.Errorf("strategy %d: %v, and with noise %v", strategy, quiet, draws(3))
		}
	}
}

func TestMinimizeKeepsOnlyWhatIsNeeded(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		items := rapid.SliceOfDistinct(rapid.Int(), rapid.ID).Draw(t, "items")
		needed := slices.DeleteFunc(slices.Clone(items), func(int) bool { return rapid.IntRange(0, 3).Draw(t, "drop") > 0 })
		got := Minimize(items, func(some []int) bool {
			return !slices.ContainsFunc(needed, func(n int) bool { return !slices.Contains(some, n) })
		})
		if !slices.Equal(got, needed) {
			t.Fatalf("got %v, want %v", got, needed)
		}
	})
}

// grid is a walk right or up to a corner, where a step up may be one or two.
type grid struct {
	at    [2]int
	saved [64][2]int
}

func (g *grid) Save(slot int)       { g.saved[slot] = g.at }
func (g *grid) Restore(slot int)    { g.at = g.saved[slot] }
func (g *grid) Moves() int          { return 2 }
func (g *grid) Fingerprint() uint64 { return Mix(uint64(g.at[0]), uint64(g.at[1])) }
func (g *grid) Move(axis int, p *Path) {
	g.at[axis] = min(g.at[axis]+1+p.Decide(1+axis), 29)
}

func TestExhaustVisitsEveryStateOnce(t *testing.T) {
	if states, complete := Exhaust(&grid{}, func(int) bool { return true }); states != 900 || !complete {
		t.Errorf("%d states, complete %v; want all 900", states, complete)
	}
	if states, complete := Exhaust(&grid{}, func(int) bool { return false }); states >= 900 || complete {
		t.Errorf("told to stop, it saw %d states, complete %v", states, complete)
	}
}
