package kernel

import (
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/scheduler"
)

func TestCutsOverlapAndSpareOtherLinks(t *testing.T) {
	const process, other, first, second NodeID = 0, 1, 2, 3
	k := Kernel{Nodes: make([]Node, 4)}
	oneWay := Cut{Process: process, Server: first, ToServer: Outbound}
	allButSecond := Cut{Process: process, Server: second, ToOthers: Outbound | Inbound}
	check := func(toFirst, toSecond Directions) {
		t.Helper()
		if got := [3]Directions{
			k.Broken(process, first),
			k.Broken(process, second),
			k.Broken(other, first),
		}; got != [3]Directions{
			toFirst,
			toSecond,
			0,
		} {
			t.Errorf("the broken directions are %v", got)
		}
	}
	k.Cut(oneWay)
	k.Cut(oneWay)
	check(Outbound, 0)
	k.Cut(allButSecond)
	check(Outbound|Inbound, 0)
	k.Repair(allButSecond)
	k.Repair(oneWay)
	check(Outbound, 0)
	k.Repair(oneWay)
	check(0, 0)
}

func TestAProcessResumesBeforeItsOverdueEvents(t *testing.T) {
	k := Kernel{Nodes: make([]Node, 1)}
	k.Freeze(0)
	k.At(time.Second, scheduler.Event{Arg: 2})
	k.Defer(k.Pop())
	k.Thaw(0, func() { k.At(k.Now(), scheduler.Event{Arg: 1}) })
	if order := []uint32{k.Pop().Arg, k.Pop().Arg}; !slices.Equal(order, []uint32{1, 2}) || k.IsFrozen(0) {
		t.Errorf("the order is %v", order)
	}
}

func TestOnlyForegroundEventsKeepARunGoing(t *testing.T) {
	k := Kernel{Nodes: make([]Node, 2)}
	k.At(time.Second, scheduler.Event{})
	k.Background(time.Hour, scheduler.Event{})
	k.TakeDown(1, time.Minute)
	if k.BusyUntil() != time.Minute || k.IsDown(0) || !k.IsDown(1) {
		t.Errorf("it is busy until %s", k.BusyUntil())
	}
}

type always struct{}

func (always) Choose(scheduler.Label, *scheduler.Question) scheduler.Answer {
	return scheduler.Answer{Yes: true}
}

func TestAFaultKeepsToItsBudgetAndItsCalls(t *testing.T) {
	var faults Faults
	faults[3] = Fault{Question: scheduler.Question{Lever: 3}, Budget: 2, Operations: []string{"put"}}
	for unlimited, want := range map[bool]int32{false: 2, true: 3} {
		var d Dealer
		d.Deal(&faults, always{}, 1<<3, unlimited)
		for _, operation := range []string{"put", "get", "put", "put"} {
			d.NextStrike([]*scheduler.Question{&faults[3].Question}, 1<<3, &scheduler.Label{Operation: operation})
		}
		if d.Struck[3] != want {
			t.Errorf("with unlimited %t it struck %d times", unlimited, d.Struck[3])
		}
	}
}
