// Package scheduler is a deterministic discrete-event kernel: virtual time, an
// event queue, a clock for each actor, one interface for every choice, and the
// searches and the shrinker that work through that interface.
//
// It knows nothing of leases. Most users want package sim instead.
package scheduler

import (
	"math"
	"time"
)

// Never is a moment that virtual time does not reach.
const Never = time.Duration(math.MaxInt64)

// Add returns t+d for a d that is not negative, or Never if that overflows.
func Add(t, d time.Duration) time.Duration {
	if sum := t + d; sum >= t {
		return sum
	}
	return Never
}

// Event is something that will happen. Its fields mean whatever the model that
// queued it wants. It holds no pointer, so a queue can be copied.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Event struct {
	Kind  uint8
	Actor int32
	Arg   uint32
}

type entry struct {
	at  time.Duration
	seq uint32 // ties are served in the order in which they were queued
	Event
}

func (a *entry) before(b *entry) bool { return a.at < b.at || a.at == b.at && a.seq < b.seq }

// Queue holds virtual time and the events to come. The zero value is empty.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Queue struct {
	now time.Duration
	seq uint32
	// front is the earliest event, if hasFront. Most events are the next to happen
	// when they are queued, and so never enter the heap.
	hasFront bool
	front    entry
	heap     []entry
}

// Reset empties the queue and sets the time to zero.
func (q *Queue) Reset() { *q = Queue{heap: q.heap[:0]} }

// CopyFrom makes q an independent copy of other.
func (q *Queue) CopyFrom(other *Queue) {
	heap := append(q.heap[:0], other.heap...)
	*q = *other
	q.heap = heap
}

// Now is the true time since the run began.
func (q *Queue) Now() time.Duration { return q.now }

// Next is the time of the earliest event, and false if there is none.
func (q *Queue) Next() (time.Duration, bool) {
	if q.hasFront {
		return q.front.at, true
	}
	if len(q.heap) == 0 {
		return Never, false
	}
	return q.heap[0].at, true
}

// At queues e to happen at t, or now if t has passed.
func (q *Queue) At(t time.Duration, e Event) {
	t = max(t, q.now)
	q.seq++
	switch {
	case !q.hasFront && (len(q.heap) == 0 || t < q.heap[0].at):
		q.hasFront = true
	case q.hasFront && t < q.front.at:
		q.push(q.front)
	default:
		q.push(entry{t, q.seq, e})
		return
	}
	q.front.at = t
	q.front.seq = q.seq
	q.front.Event = e
}

func (q *Queue) push(n entry) {
	q.heap = append(q.heap, n)
	h := q.heap
	i := len(h) - 1
	for ; i > 0 && n.before(&h[(i-1)>>1]); i = (i - 1) >> 1 {
		h[i] = h[(i-1)>>1]
	}
	h[i] = n
}

// Pop advances time to the earliest event and returns it. The queue must not be empty.
func (q *Queue) Pop() Event {
	if !q.hasFront {
		q.pull()
	}
	q.hasFront = false
	q.now = q.front.at
	return q.front.Event
}

// pull moves the top of the heap to the front.
func (q *Queue) pull() {
	h := q.heap
	n := len(h) - 1
	last, i := h[n], 0
	q.front = h[0]
	for c := 1; c < n; c = 2*i + 1 {
		if c+1 < n && h[c+1].before(&h[c]) {
			c++
		}
		if !h[c].before(&last) {
			break
		}
		h[i] = h[c]
		i = c
	}
	q.heap = h[:n]
	h[i] = last
}
