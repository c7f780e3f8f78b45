package narrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

const (
	// Ours starts a note that the simulator made. The rest is a whole sentence.
	Ours = "fencesim: "
	// StillWaiting is in our note that ends a run in which a task never would.
	StillWaiting = "was still waiting after"
)

// Sentence says in plain words what event i is. To tell every event takes time in proportion to the history.
func Sentence(h *history.History, i int) string {
	return text.Terminal(sentence(h, i) + ".")
}

func sentence(h *history.History, i int) string {
	e := &h.Events[i]
	who := Actor(h, e.Actor)
	if IsOfPrograms(h) && !e.Kind.Detail() {
		return strings.TrimSuffix(userText(h, e), ".")
	}
	if isUnmodified(h, e) {
		if s := ofUnmodified(h, e, who); s != "" {
			return s
		}
	}
	switch {
	case e.Kind == history.Struck && e.Fault == history.ClockSkew:
		return skew(h, i)
	case e.Kind == history.Reclaimed && hadNoDeadline(h, i):
		return "The coordinator takes " + key(h, e) + " back from " + who
	case e.Kind <= history.Forgotten:
		return atCoordinator(h, e, who)
	case e.Kind <= history.Effect:
		return atTarget(h, e, who)
	case e.Kind <= history.Restarted:
		return atWorker(h, e, who)
	case e.Kind == history.Struck:
		return fault(h, e, who) + heartbeats(h, i)
	default:
		return aside(h, e, who)
	}
}

// span is how long e lasts, after a leading word, or nothing if that is unknown.
func span(word string, e *history.Event) string {
	if e.Until <= e.At || e.Until >= fence.Forever/2 {
		return ""
	}
	return " " + word + " " + text.About(e.Until-e.At)
}

func atCoordinator(h *history.History, e *history.Event, who string) string {
	switch e.Kind {
	case history.Granted:
		s := who + " is granted " + key(h, e)
		if e.Token != 0 {
			s += " with " + token(h, e)
		}
		if e.Until == fence.Forever {
			return s + ", until it lets go"
		}
		if lease := span("on a", e); lease != "" {
			s += "," + lease + " lease"
		}
		return s
	case history.Renewed:
		return who + "'s lease on " + key(h, e) + " is renewed" + span("for", e)
	case history.Released:
		return who + " releases " + key(h, e)
	case history.Reclaimed:
		return who + "'s lease lapses, and the coordinator reclaims " + key(h, e)
	}
	if e.Site == history.ReleaseRequest {
		return Actor(h, e.Peer) + "'s release deletes " + who + "'s grant of " + key(h, e) + ", which is a later one"
	}
	if e.Site == history.ClaimRequest {
		return "Too few nodes still have " + who + "'s key for " + key(h, e) + ", though its grant has time left"
	}
	return "The new coordinator has forgotten " + who + "'s grant of " + key(h, e)
}

func atTarget(h *history.History, e *history.Event, who string) string {
	at := place(h, e)
	write := "write"
	if e.Flags&history.Compensating != 0 {
		write = "compensating write"
	}
	switch e.Kind {
	case history.Read:
		if e.Flags&history.Verifying != 0 {
			return fmt.Sprintf("%s rereads %s to look for its own write, and sees %s", who, at, state(h, e))
		}
		if hasOwnFence(h, e) && e.Token != 0 {
			return fmt.Sprintf("%s reads %s at %s, and raises its fence to %d", who, at, state(h, e), e.Token)
		}
		return fmt.Sprintf("%s reads %s at %s", who, at, state(h, e))
	case history.Wrote, history.Added, history.Merged:
		verb := map[history.Kind]string{history.Wrote: write + " lands", history.Added: "addition lands", history.Merged: "proposal is merged"}[e.Kind]
		return fmt.Sprintf("%s's %s (%s): %s is now at %s", who, verb, envelope(h, e), at, state(h, e))
	case history.Touched:
		return fmt.Sprintf("An empty write raises %s to version %d", at, e.Version)
	case history.Refused:
		if e.Site.Request() && e.Site != history.CommitRequest {
			write = Request(h, e)
		}
		return fmt.Sprintf("%s's %s (%s) is refused: %s", who, write, envelope(h, e), Reasons(h, e.Target, e.Refusal))
	case history.Deduplicated:
		return fmt.Sprintf("%s's write to %s is recognised as a repeat, and changes nothing", who, at)
	case history.Enqueued:
		return who + "'s request joins the queue for " + at
	case history.Dequeued:
		return who + "'s request leaves the queue for " + at
	case history.Began:
		return who + " opens a transaction on " + at
	case history.Ended:
		return who + "'s transaction ends"
	}
	return fmt.Sprintf("%s's intent %d takes effect at %s, outside the commit", who, e.Intent, Actor(h, e.Peer))
}

var statePhrases = map[history.State]string{
	history.Proposed:               " begins an attempt (PROPOSED)",
	history.Claimed:                " now believes that it holds its grant (CLAIMED)",
	history.Prepared:               " has its write ready (PREPARED)",
	history.Committing:             " sends its write (COMMITTING)",
	history.Committed:              " learns that its write landed (COMMITTED)",
	history.Conflicted:             " learns that another write came first (CONFLICTED)",
	history.StaleOwner:             " learns that its grant is dead, and records STALE_OWNER",
	history.ReconciliationRequired: " cannot tell whether its write landed (RECONCILIATION_REQUIRED)",
}

var outcomePhrases = map[history.Outcome]string{
	history.OutcomeWaiting:     " reports that its task is still waiting",
	history.OutcomeCommitted:   " reports its task committed",
	history.OutcomeUnknown:     " ends its task with the outcome unknown",
	history.OutcomeConflict:    " gives up, and reports a conflict",
	history.OutcomeStaleOwner:  " ends its task as a stale owner, and does not retry",
	history.OutcomeSkipped:     " has nothing to write, and finishes",
	history.OutcomeFailed:      " gives up, and reports that its task failed",
	history.OutcomeRejected:    " reports its task rejected",
	history.OutcomeCancelled:   " reports its task cancelled",
	history.OutcomeManualMerge: " hands its proposal over for a manual merge",
	history.OutcomeCompensated: " reports its workflow undone",
}

func atWorker(h *history.History, e *history.Event, who string) string {
	switch e.Kind {
	case history.Assigned:
		return fmt.Sprintf("%s takes a task on %s (intent %d)", who, Resource(h, e.Resource), e.Intent)
	case history.Entered:
		if e.State == history.Claimed && e.Grant == 0 {
			return who + " goes ahead under no grant (CLAIMED)"
		}
		if phrase, ok := statePhrases[e.State]; ok {
			return who + phrase
		}
		return who + " changes state"
	case history.WorkBegan:
		return who + " starts its work on " + Resource(h, e.Resource)
	case history.WorkEnded:
		return who + " ends its work on " + Resource(h, e.Resource)
	case history.Told:
		return fmt.Sprintf("%s hears that its %s was refused: %s", who, Request(h, e), Reasons(h, e.Target, e.Refusal))
	case history.TimedOut:
		return fmt.Sprintf("%s times out waiting for the reply to its %s", who, Request(h, e))
	case history.LetGo:
		return who + " no longer believes that it holds " + Resource(h, e.Resource)
	case history.StopRequested:
		return who + " is asked to stop"
	case history.LedgerOpened:
		return who + " records in the ledger that its workflow is under way"
	case history.LedgerClosed:
		return who + " records in the ledger that its workflow is settled"
	case history.Finished:
		if phrase, ok := outcomePhrases[e.Outcome]; ok {
			return who + phrase
		}
		return who + " ends its task"
	case history.Died:
		return who + " dies, and its memory is lost"
	}
	return who + " restarts as a new owner"
}

func message(h *history.History, e *history.Event, who string) string {
	if e.Flags&history.Reply != 0 {
		return "The reply to " + who + "'s " + Request(h, e) + toNode(h, e)
	}
	return who + "'s " + Request(h, e) + toNode(h, e)
}

// toNode names the node of a quorum that a request is for, if it is for one.
func toNode(h *history.History, e *history.Event) string {
	if e.Site < history.ClaimRequest || e.Site > history.ReleaseRequest || !peerIs(h, e, history.Service) {
		return ""
	}
	return " to " + Actor(h, e.Peer)
}

func peerIs(h *history.History, e *history.Event, role history.Role) bool {
	return e.Peer >= 0 && int(e.Peer) < len(h.Setup.Actors) && h.Setup.Actors[e.Peer].Role == role
}

func fault(h *history.History, e *history.Event, who string) string {
	switch e.Fault {
	case history.Delay:
		return message(h, e, who) + " is delayed in the network" + span("for", e)
	case history.Reorder:
		return message(h, e, who) + " is held back, so that later messages can overtake it"
	case history.Duplicate:
		return "The network makes a copy of " + who + "'s " + Request(h, e) + toNode(h, e) + span("that arrives after", e)
	case history.ResponseLoss:
		return "The reply to " + who + "'s " + Request(h, e) + toNode(h, e) + " is lost"
	case history.Crash:
		return who + " crashes" + where(h, e)
	case history.LeaseExpiry:
		return who + " is paused" + where(h, e) + span("for", e)
	case history.Failover:
		server := "The coordinator"
		if peerIs(h, e, history.Service) {
			server = Actor(h, e.Peer)
		}
		if e.Flags&history.Reply != 0 {
			server += ", which has applied " + who + "'s " + e.Site.String() + " and not answered it,"
		}
		return server + " fails over" + span("and is away for", e)
	case history.Alias:
		return who + " calls " + Resource(h, e.Resource) + " by another name, " + key(h, e)
	case history.Partition:
		from := ""
		if e.Peer != e.Actor && e.Peer >= 0 && int(e.Peer) < len(h.Setup.Actors) &&
			h.Setup.Actors[e.Peer].Role != history.Worker {
			from = " from " + Actor(h, e.Peer)
		}
		return who + " is cut off" + from + where(h, e) + span("for", e)
	case history.Stall:
		return who + " hangs" + where(h, e) + span("for", e)
	}
	return "The fault " + e.Fault.String() + " strikes " + who + where(h, e)
}

// skew says how a clock went wrong, if the detail that follows the fault was recorded.
func skew(h *history.History, i int) string {
	e := &h.Events[i]
	clock := Actor(h, e.Actor) + "'s clock"
	if peerIs(h, e, history.Coordinator) {
		clock = "The coordinator's clock"
	} else if isUnmodified(h, e) || peerIs(h, e, history.Service) {
		clock = Actor(h, e.Peer) + "'s clock"
	}
	if i+1 == len(h.Events) || h.Events[i+1].Kind != history.ClockSet {
		return clock + " goes wrong"
	}
	switch set := &h.Events[i+1]; {
	case e.Until == e.At && set.Until >= e.At:
		return clock + " jumps, and is now " + text.About(set.Until-e.At) + " ahead"
	case e.Until == e.At:
		return clock + " jumps, and is now " + text.About(e.At-set.Until) + " behind"
	case set.Value == 0:
		return clock + " freezes" + span("for", e)
	default:
		return fmt.Sprintf("%s runs at %g times true speed%s", clock, float64(set.Value)/1000, span("for", e))
	}
}

func aside(h *history.History, e *history.Event, who string) string {
	switch e.Kind {
	case history.Noted:
		if sentence, ours := strings.CutPrefix(userText(h, e), Ours); ours {
			return sentence
		}
		return who + " notes: " + userText(h, e)
	case history.Settled:
		if !slices.ContainsFunc(h.Events, func(e history.Event) bool { return e.Kind == history.Struck }) {
			return "Nothing more will happen"
		}
		return "Every fault has healed, and nothing more will happen"
	case history.Sent:
		s := who + " sends its " + Request(h, e) + " to " + Actor(h, e.Peer)
		switch e.Flags & (history.Reply | history.Copy) {
		case history.Reply:
			s = "The reply to " + who + "'s " + Request(h, e) + " leaves " + Actor(h, e.Peer)
		case history.Copy:
			s = "A copy of " + who + "'s " + Request(h, e) + " sets off for " + Actor(h, e.Peer)
		case history.Reply | history.Copy:
			s = "The reply to a copy of " + who + "'s " + Request(h, e) + " leaves " + Actor(h, e.Peer)
		}
		if e.Peer == e.Actor { // a mailbox that nobody has read yet
			s = who + " sends its " + Request(h, e)
		}
		switch {
		case e.Flags&history.Lost != 0:
			return s + ", and it is lost"
		case e.Flags&history.Late != 0:
			return s + ", and it is late" + span("by", e)
		}
		return s
	case history.Held:
		return who + " is held" + where(h, e) + span("for", e)
	case history.ClockSet:
		switch e.Value {
		case 0:
			return who + "'s clock is frozen at " + Time(e.Until)
		case 1000:
			return who + "'s clock now reads " + Time(e.Until)
		}
		return fmt.Sprintf(
			"%s's clock now reads %s, and runs at %g times true speed",
			who,
			Time(e.Until),
			float64(e.Value)/1000,
		)
	}
	return who + ": event " + e.Kind.String()
}
