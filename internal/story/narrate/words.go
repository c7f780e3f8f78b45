package narrate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Time writes a moment of a run in seconds, to the millisecond: 30.1s.
func Time(d time.Duration) string {
	return strings.TrimSuffix(strings.TrimRight(Seconds(d, 3), "0"), ".") + "s"
}

// Seconds writes d as a bare number with 1 to 9 decimals.
func Seconds(d time.Duration, decimals int) string {
	step := time.Second
	for range decimals {
		step /= 10
	}
	sign := ""
	d = d.Round(step)
	if d < 0 {
		sign = "-"
		d = d.Abs()
	}
	return fmt.Sprintf("%s%d.%0*d", sign, d/time.Second, decimals, d%time.Second/step)
}

// Actor is an actor's name, as its user wrote it.
func Actor(h *history.History, a history.Actor) string {
	if a < 0 || int(a) >= len(h.Setup.Actors) {
		return "actor " + strconv.Itoa(int(a))
	}
	return h.Setup.Actors[a].Name
}

// TokenWord is what a token is called at a target: "generation" where the
// target shares the coordinator's state, and otherwise "token".
func TokenWord(h *history.History, target uint8) string {
	if int(target) < len(h.Setup.Targets) && (h.Setup.Targets[target].Remote || h.Setup.Targets[target].OwnFence) {
		return "token"
	}
	return "generation"
}

// Reasons lists a refusal's reasons in order, each with the system's own code.
func Reasons(h *history.History, target uint8, refusal fence.Refusal) string {
	var codes map[fence.Refusal]string
	if int(target) < len(h.Setup.Targets) {
		codes = h.Setup.Targets[target].Codes
	}
	names := refusal.Reasons()
	for i, name := range names {
		if reason, _ := fence.ParseReason(name); codes[reason] != "" {
			names[i] += " (" + codes[reason] + ")"
		}
	}
	if len(names) == 0 {
		return "no reason given"
	}
	return strings.Join(names, ", then ")
}

// Request names the request that a message, a timeout or a refusal is about.
func Request(h *history.History, e *history.Event) string {
	if e.Site == history.UserRequest {
		if name := userText(h, e); name != "" {
			return name
		}
	}
	if !e.Site.Request() {
		return "request"
	}
	return e.Site.String()
}

// Resource is a resource's name, as its user wrote it.
func Resource(h *history.History, r fence.Resource) string {
	if r < 0 || int(r) >= len(h.Setup.Resources) {
		return "resource " + strconv.Itoa(int(r))
	}
	return h.Setup.Resources[r].Name
}

func userText(h *history.History, e *history.Event) string {
	if e.Text < 0 || int(e.Text) >= len(h.Setup.Texts) {
		return ""
	}
	return h.Setup.Texts[e.Text]
}

func key(h *history.History, e *history.Event) string {
	// Key zero is also what an event has that names no key.
	if e.Key <= 0 || int(e.Key) >= len(h.Setup.Keys) {
		return Resource(h, e.Resource)
	}
	return h.Setup.Keys[e.Key]
}

// place names the record, and its target too where there are several.
func place(h *history.History, e *history.Event) string {
	if len(h.Setup.Targets) > 1 && int(e.Target) < len(h.Setup.Targets) {
		return Resource(h, e.Resource) + " in " + h.Setup.Targets[e.Target].Name
	}
	return Resource(h, e.Resource)
}

// state is the record's version, and its value where that is more than a counter.
func state(h *history.History, e *history.Event) string {
	s := fmt.Sprintf("version %d", e.Version)
	if e.Resource >= 0 && int(e.Resource) < len(h.Setup.Resources) {
		if r := &h.Setup.Resources[e.Resource]; len(r.Labels) > 0 || r.HasMin || r.HasMax || e.Kind == history.Added {
			s += " (" + h.Setup.ValueText(e.Resource, e.Value) + ")"
		}
	}
	return s
}

func token(h *history.History, e *history.Event) string {
	if e.Token == 0 {
		return "no token"
	}
	return fmt.Sprintf("%s %d", TokenWord(h, e.Target), e.Token)
}

func hasOwnFence(h *history.History, e *history.Event) bool {
	return int(e.Target) < len(h.Setup.Targets) && h.Setup.Targets[e.Target].OwnFence
}

// envelope is the proof that a request carried.
func envelope(h *history.History, e *history.Event) string {
	var parts []string
	if e.Token != 0 && hasOwnFence(h, e) {
		parts = append(parts, fmt.Sprintf("fence %d", e.Token))
	} else if e.Token != 0 {
		parts = append(parts, token(h, e))
	}
	if e.Flags&history.HasExpected != 0 {
		parts = append(parts, fmt.Sprintf("expecting version %d", e.Expected))
	}
	if len(parts) == 0 {
		return "no precondition"
	}
	return strings.Join(parts, ", ")
}

var sitePhrases = map[history.Site]string{
	history.AfterClaim:    " after its claim",
	history.AfterRead:     " after its read",
	history.AfterPlan:     " after its plan",
	history.BeforeCommit:  " before its commit",
	history.AfterAccept:   " after its commit is accepted",
	history.BeforeAck:     " before it acknowledges",
	history.AtStart:       " at the start of its task",
	history.BeforeReread:  " before its reread",
	history.BeforeRelease: " before its release",
	history.InWork:        " in its slow call",
	history.InQueue:       " while it waits in the queue",
}

// where places an event in its worker's task. It is empty or begins with a space.
func where(h *history.History, e *history.Event) string {
	if e.Site.Request() {
		return " at its " + Request(h, e)
	}
	if e.Site == history.BeforeCall {
		return " before its " + cmp.Or(userText(h, e), "next call")
	}
	return sitePhrases[e.Site]
}
