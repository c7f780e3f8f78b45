package promises_test

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/promises"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// lone follows the first process, whose leases last for 30 s.
type lone struct {
	*promises.Checker
	now time.Duration
}

func newLone(p spec.Promises) *lone { return follow(p, "p-1") }

func newPair(p spec.Promises) *lone { return follow(p, "p-1", "p-2") }

func follow(p spec.Promises, processes ...string) *lone {
	program := spec.Program{Name: "p", Count: len(processes), Says: spec.Says{Holds: []string{"got"}}}
	s := &spec.Scenario{Promises: p, Duration: time.Hour, Programs: []spec.Program{program}}
	setup := &history.Setup{Resources: []history.ResourceInfo{{Name: "lock"}}}
	for _, name := range processes {
		setup.Actors = append(setup.Actors, history.ActorInfo{Name: name})
	}
	return &lone{Checker: promises.ForPrograms(s, setup)}
}

func (l *lone) wait(seconds time.Duration) {
	l.now += seconds * time.Second
	l.Advance(l.now)
}

func (l *lone) lease(kind history.Kind) {
	l.Observe(&history.Event{Kind: kind, Grant: 1, Until: l.now + 30*time.Second})
}

func TestACrashExcusesOnlyTheGrantsOfTheProcessThatDied(t *testing.T) {
	l := newLone(spec.Promises{MaxOrphan: new(5 * time.Second)})
	l.lease(history.Granted)
	l.Died(0)
	l.Failed(0)
	l.wait(1)
	l.Replaced(0)
	l.wait(40)
	l.lease(history.Granted) // by a claim that was on its way
	l.Abandoned(0, 0)
	l.wait(40)
	if len(l.Findings) != 0 {
		t.Fatal(l.Findings)
	}
	l.lease(history.Granted)
	l.wait(40)
	if len(l.Findings) != 1 {
		t.Error("the new process left a grant, and was not blamed")
	}
}

func TestALossIsNeedlessUnlessAFaultWasInTheWay(t *testing.T) {
	for name, c := range map[string]struct {
		fault      history.Event
		renewals   int
		isNeedless bool
	}{
		"a cut":           {history.Event{Fault: history.Partition, Until: 5 * time.Second}, 0, false},
		"a cut, long ago": {history.Event{Fault: history.Partition, Until: 5 * time.Second}, 5, true},
		"a clock's jump":  {history.Event{Fault: history.ClockSkew}, 5, false},
		"a late request":  {history.Event{Fault: history.Delay, Site: history.UserRequest, Until: time.Minute}, 0, false},
		"a slow link":     {history.Event{Fault: history.Delay, Site: history.BeforeCall, Until: time.Hour}, 0, true},
		"SIGTERM":         {history.Event{Fault: history.Crash}, 0, true},
	} {
		l := newLone(spec.Promises{NoNeedlessLoss: true})
		l.lease(history.Granted)
		l.Holds(0, 0)
		l.wait(1)
		c.fault.Kind = history.Struck
		l.Observe(&c.fault)
		for range c.renewals {
			l.wait(10)
			l.lease(history.Renewed)
		}
		l.wait(31)
		if len(l.Findings) > 0 != c.isNeedless {
			t.Errorf("after %s: %v", name, l.Findings)
		}
	}
}

func TestAHolderMayDoubtASessionThatMetAFaultBeforeItsGrant(t *testing.T) {
	for sinceFault, want := range map[time.Duration]int{5: 0, 31: 1} {
		l := newLone(spec.Promises{HonestLock: true})
		l.lease(history.Granted)
		l.wait(40)
		l.Observe(&history.Event{Kind: history.Struck, Fault: history.Failover, Until: l.now})
		l.wait(sinceFault)
		l.Observe(&history.Event{Kind: history.Granted, Grant: 2, Until: l.now + 10*time.Second})
		l.Holds(0, 0)
		l.Lost(0, 0)
		if len(l.Findings) != want {
			t.Errorf("%d s after the fault: %v", sinceFault, l.Findings)
		}
	}
}

func TestAClockThatHasLostTimeExcusesAnOverlapForOneLease(t *testing.T) {
	for believed, want := range map[time.Duration]int{29: 0, 32: 1} {
		l := newPair(spec.Promises{MaxOverlap: new(time.Second)})
		l.Observe(&history.Event{Kind: history.Struck, Fault: history.ClockSkew, Until: time.Minute})
		l.Observe(&history.Event{Kind: history.Granted, Resource: 1, Grant: 3, Until: time.Hour}) // of another lock
		l.lease(history.Granted)
		l.Holds(0, 0)
		l.wait(60)
		l.Observe(&history.Event{Kind: history.Granted, Actor: 1, Grant: 2, Until: l.now + 30*time.Second})
		l.Holds(1, 0)
		l.wait(believed)
		if len(l.Findings) != want {
			t.Errorf("after %d s: %v", believed, l.Findings)
		}
	}
}
