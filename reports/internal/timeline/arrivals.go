package timeline

import (
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// arrivals finds when the messages arrived that a script held back "until"
// something happened, and whose events therefore cannot say. A request has
// arrived when its answer leaves, and an answer when its worker next moves on.
func arrivals(h *history.History) map[int]time.Duration {
	type exchange struct {
		worker history.Actor
		intent fence.Intent
		site   history.Site
		copy   history.Flags
	}
	found := map[int]time.Duration{}
	// Requests that do say when they arrive are here too, so that their answers are not mistaken.
	requests := map[exchange][]int{}
	answers := map[history.Actor]int{}
	for i := range h.Events {
		e := &h.Events[i]
		if sent, ok := answers[e.Actor]; ok &&
			(e.Kind == history.Entered || e.Kind == history.Told || e.Kind == history.Finished || e.Kind == history.WorkBegan) {
			found[sent] = e.At
			delete(answers, e.Actor)
		}
		if e.Kind == history.TimedOut {
			delete(answers, e.Actor)
		}
		if e.Kind != history.Sent {
			continue
		}
		k := exchange{e.Actor, e.Intent, e.Site, e.Flags & history.Copy}
		parked := e.Until < e.At && e.Flags&history.Lost == 0
		if e.Flags&history.Reply == 0 {
			if parked || len(requests[k]) > 0 && e.Flags&history.Lost == 0 {
				requests[k] = append(requests[k], i)
			}
			continue
		}
		if parked {
			answers[e.Actor] = i
		}
		waiting := requests[k]
		if len(waiting) == 0 {
			continue
		}
		if last := &h.Events[waiting[len(waiting)-1]]; last.Until >= last.At {
			if last.Until <= e.At {
				requests[k] = waiting[:len(waiting)-1]
				continue
			}
		}
		if first := &h.Events[waiting[0]]; first.Until < first.At {
			found[waiting[0]] = e.At
		}
		requests[k] = waiting[1:]
	}
	return found
}

// arrival is when message i arrives, or [fence.Forever] if that is not known.
func (t *Timeline) arrival(i int) time.Duration {
	if e := &t.History.Events[i]; e.Until >= e.At {
		return e.Until
	}
	if at, ok := t.arrivals[i]; ok {
		return at
	}
	return fence.Forever
}
