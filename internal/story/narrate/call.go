package narrate

import "github.com/fencesim/fencesim/sim/history"

// Unmodified is the [history.ActorInfo.Workflow] of a process of unmodified
// code. It has calls and beliefs, but no tasks, states or heartbeats that we know of.
const Unmodified = "unmodified code"

func isUnmodified(h *history.History, e *history.Event) bool {
	return e.Actor >= 0 && int(e.Actor) < len(h.Setup.Actors) && h.Setup.Actors[e.Actor].Workflow == Unmodified
}

// ofUnmodified is the sentence for an event of such a process, or "" if the usual one fits.
func ofUnmodified(h *history.History, e *history.Event, who string) string {
	switch e.Kind {
	case history.Entered:
		s := who + " believes that it holds " + Resource(h, e.Resource)
		if e.Token != 0 {
			s += ", with " + token(h, e)
		}
		return s
	case history.TimedOut:
		return who + "'s " + call(h, e) + " times out"
	case history.Struck:
		return faultAtCall(h, e, who)
	}
	return ""
}

func call(h *history.History, e *history.Event) string {
	return Request(h, e) + " to " + Actor(h, e.Peer)
}

func faultAtCall(h *history.History, e *history.Event, who string) string {
	message := who + "'s " + call(h, e)
	if e.Flags&history.Reply != 0 {
		message = "The answer to " + message
	}
	switch e.Fault {
	case history.Delay:
		return message + " is delayed" + span("for", e)
	case history.Reorder:
		return message + " is held back" + span("for", e)
	case history.Duplicate:
		return message + " arrives a second time" + span("after", e)
	case history.ResponseLoss:
		return message + " is lost"
	case history.Stall:
		return "From its " + call(h, e) + " on, " + who + "'s calls are held" + span("for", e)
	case history.LeaseExpiry:
		return "From its " + call(h, e) + " on, " + who + "'s calls are held" + span("for", e) +
			", and no deadline ends them"
	case history.Partition:
		return "At its " + call(h, e) + ", some of " + who + "'s links are cut" + span("for", e)
	case history.Failover:
		if e.Flags&history.Reply != 0 {
			return Actor(h, e.Peer) + " applies " + who + "'s " + call(h, e) + ", and fails over before it answers" +
				span("and is away for", e)
		}
		return "At " + message + ", " + Actor(h, e.Peer) + " fails over, and answers with errors" + span("for", e)
	}
	return ""
}
