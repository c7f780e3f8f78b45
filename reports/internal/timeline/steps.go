package timeline

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// What a step says where there is nothing to show.
const (
	Nobody      = "nobody"
	None        = "none"
	NotRecorded = "not recorded"
)

// Step is how one event leaves its resource, in the words that a page shows.
type Step struct {
	// Lane is where the event took place, or negative if that actor has no lane.
	Lane int
	// Owner really holds the resource, and Believers believe that they do.
	Resource, Owner, Believers, Version, Generation string
	// Zombie is set if a believer's grant has ended.
	Zombie bool
	// Envelope is the last that the event's worker sent for the resource, and Refusal the answer to it.
	Envelope, Refusal string
	// Glyph and Status are the worker's, if the event changed them.
	Glyph  Glyph
	Status string
}

// Log says what the line behind an event gave. It is nil for a history that was simulated, which lacks nothing.
type Log func(event int) (version, value bool)

// Steps yields the step of each event, in order.
func (t *Timeline) Steps(log Log) iter.Seq2[int, Step] {
	return func(yield func(int, Step) bool) {
		h := t.History
		coordinator := coordinatorOf(h)
		owners := t.newOwnership(log != nil)
		records := records{h: h, log: log, logged: map[recordKey]loggedRecord{}}
		requests := requests{h: h, logged: log != nil, latest: map[requestKey]request{}}
		for i, facts := range monitor.Follow(h) {
			e := &h.Events[i]
			s := Step{Lane: -1, Resource: text.Terminal(narrate.Resource(h, e.Resource))}
			if lane, ok := t.laneOf[scene(h, e, coordinator)]; ok && e.Kind != history.Settled {
				s.Lane = lane
			}
			owners.describe(&s, i, facts)
			s.Version = records.describe(i, facts)
			s.Envelope, s.Refusal = requests.describe(e)
			s.Glyph, s.Status = workerStatus(e)
			if !yield(i, s) {
				return
			}
		}
	}
}

func workerStatus(e *history.Event) (Glyph, string) {
	switch e.Kind {
	case history.Entered:
		glyph, word := status(e)
		if strings.EqualFold(strings.ReplaceAll(word, " ", "_"), e.State.String()) {
			return glyph, word
		}
		return glyph, word + " (" + e.State.String() + ")"
	case history.Finished:
		return status(e)
	case history.Died:
		return Strike, "dead"
	case history.Restarted:
		return Dot, "restarted"
	}
	return "", ""
}

// requests follows what each worker has last asked of each resource.
type requests struct {
	h      *history.History
	logged bool
	latest map[requestKey]request
}

type requestKey struct {
	actor    history.Actor
	resource fence.Resource
}

type request struct{ envelope, refusal string }

func (r *requests) describe(e *history.Event) (envelope, refusal string) {
	key := requestKey{e.Actor, e.Resource}
	shown := r.latest[key]
	switch entered := e.Kind == history.Entered; {
	case entered && e.State == history.Proposed, e.Kind == history.Assigned, e.Kind == history.Granted && r.logged:
		shown = request{}
	case entered && e.State == history.Committing, e.Kind.Commit():
		shown = request{envelope: r.envelope(e)}
	case e.Kind == history.Refused:
		shown = request{r.envelope(e), text.Terminal(narrate.Reasons(r.h, e.Target, e.Refusal))}
	case e.Kind == history.Told:
		shown.refusal = text.Terminal(narrate.Reasons(r.h, e.Target, e.Refusal))
	}
	r.latest[key] = shown
	switch e.Kind {
	case history.Read:
		shown = request{envelope: r.envelope(e)}
	case history.Settled:
		shown = request{}
	}
	if narrate.IsOfPrograms(r.h) {
		shown.envelope = NotRecorded
	}
	return cmp.Or(shown.envelope, None), cmp.Or(shown.refusal, None)
}

// envelope leaves out what a log does not give, and a log's intents, whose numbers are ours.
func (r *requests) envelope(e *history.Event) string {
	h := r.h
	var parts []string
	switch {
	case r.logged:
	case e.Intent == 0:
		parts = append(parts, "no intent")
	default:
		parts = append(parts, fmt.Sprintf("intent %d", e.Intent))
	}
	if e.Token != 0 {
		parts = append(parts, fmt.Sprintf("%s %d", narrate.TokenWord(h, e.Target), e.Token))
	} else if !r.logged {
		parts = append(parts, "no "+narrate.TokenWord(h, e.Target))
	}
	if e.Flags&history.HasExpected != 0 {
		parts = append(parts, fmt.Sprintf("expects version %d", e.Expected))
	}
	if e.Actor >= 0 && int(e.Actor) < len(h.Setup.Actors) && h.Setup.Actors[e.Actor].Release != "" {
		parts = append(parts, "release "+text.Terminal(h.Setup.Actors[e.Actor].Release))
	}
	return cmp.Or(strings.Join(parts, ", "), NotRecorded)
}
