package narrate

import (
	"slices"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Some words fit only some designs. The events nearby show which, as far as nearby reaches each way.
const nearby = 2000

// heartbeats says what a pause or a stall does to its worker's heartbeats, if the run shows that it has any.
func heartbeats(h *history.History, i int) string {
	fault := &h.Events[i]
	isHeartbeat := func(e history.Event) bool {
		renews := e.Kind == history.Renewed || e.Kind == history.Sent && e.Site == history.RenewRequest
		return renews && e.Actor == fault.Actor
	}
	end := min(len(h.Events), i+nearby)
	switch fault.Fault {
	case history.LeaseExpiry:
		if slices.ContainsFunc(h.Events[max(0, i-nearby):end], isHeartbeat) {
			return ", heartbeats and all"
		}
	case history.Stall:
		for _, e := range h.Events[i:end] {
			movesOn := e.Actor == fault.Actor && (e.Kind == history.Entered || e.Kind == history.Finished)
			if movesOn || fault.Until > fault.At && e.At > fault.Until {
				break
			}
			if isHeartbeat(e) {
				return ", while its heartbeats go on"
			}
		}
	}
	return ""
}

// hadNoDeadline reports whether the grant of event i was a lock, which cannot lapse as a lease does.
func hadNoDeadline(h *history.History, i int) bool {
	for j := i - 1; j >= max(0, i-nearby); j-- {
		if e := &h.Events[j]; e.Kind == history.Granted && e.Grant == h.Events[i].Grant {
			return e.Until == fence.Forever
		}
	}
	return false
}
