package kernel

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/scheduler"
)

// Timeline is virtual time, and what is to happen in it.
type Timeline struct {
	// Parked has the events that wait for their source to let them go, and not for a time.
	Parked []ParkedEvent

	queue     scheduler.Queue
	busyUntil time.Duration
}

// ParkedEvent is an event whose wait was answered with [scheduler.Parked].
type ParkedEvent struct {
	// At is the label of that answer.
	At    scheduler.Label
	Event scheduler.Event
	Since time.Duration
}

func (t *Timeline) reset() {
	t.queue.Reset()
	t.Parked = t.Parked[:0]
	t.busyUntil = 0
}

func (t *Timeline) copyFrom(other *Timeline) {
	t.queue.CopyFrom(&other.queue)
	t.Parked = append(t.Parked[:0], other.Parked...)
	t.busyUntil = other.busyUntil
}

// Now is the true time since the run began.
func (t *Timeline) Now() time.Duration { return t.queue.Now() }

// Next is the time of the earliest event, and false if there is none.
func (t *Timeline) Next() (time.Duration, bool) { return t.queue.Next() }

// Pop advances time to the earliest event, and returns it.
func (t *Timeline) Pop() scheduler.Event { return t.queue.Pop() }

// At queues an event that the run must wait for.
func (t *Timeline) At(due time.Duration, e scheduler.Event) {
	t.queue.At(due, e)
	t.busyUntil = max(t.busyUntil, due)
}

// Background queues an event that does not keep the run going, such as a heartbeat.
func (t *Timeline) Background(due time.Duration, e scheduler.Event) { t.queue.At(due, e) }

// After queues an event that the run must wait for, or parks it under the label of the answer that gave the wait.
func (t *Timeline) After(wait time.Duration, at *scheduler.Label, e scheduler.Event) {
	if wait == scheduler.Parked {
		t.Parked = append(t.Parked, ParkedEvent{At: *at, Event: e, Since: t.Now()})
		return
	}
	t.At(scheduler.Add(t.Now(), wait), e)
}

// Unpark makes Parked[i] happen now.
func (t *Timeline) Unpark(i int) {
	t.At(t.Now(), t.Parked[i].Event)
	t.Parked = slices.Delete(t.Parked, i, i+1)
}

// WaitUntil keeps the run going until a moment, as an event at that moment would.
func (t *Timeline) WaitUntil(end time.Duration) { t.busyUntil = max(t.busyUntil, end) }

// BusyUntil is the last moment that the run must wait for. Only background events are due after it.
func (t *Timeline) BusyUntil() time.Duration { return t.busyUntil }
