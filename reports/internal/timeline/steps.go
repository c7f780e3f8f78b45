package timeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Step is how one event leaves its resource. An empty field has nothing to show.
type Step struct {
	// Lane is where the event took place, or negative if that actor has no lane.
	Lane int
	// Owner really holds the resource, and Believers believe that they do.
	Resource, Owner, Believers, Version, Generation string
	Envelope, Refusal                               string
	// Glyph and Status are the worker's, if the event changed them.
	Glyph  Glyph
	Status string
}

// maxHolders bounds the cost of a step, for a log that never ends its grants.
const maxHolders = 32

// standing is what is known of one resource.
type standing struct {
	owners, believers []*Bar
	versions          map[uint8]string
	generation        string
}

// Steps calls visit for each event before end, in order.
func (t *Timeline) Steps(end int, visit func(event int, s Step)) {
	h := t.History
	coordinator := coordinatorOf(t.History)
	resources := map[fence.Resource]*standing{}
	// carried is each worker's latest envelope, and refused the answer to it.
	carried := map[history.Actor]string{}
	refused := map[history.Actor]string{}
	next := 0
	for i := range end {
		e := &h.Events[i]
		r := resources[e.Resource]
		if r == nil {
			r = initial(h, e.Resource)
			resources[e.Resource] = r
		}
		for ; next < len(t.Bars) && t.Bars[next].From <= i; next++ {
			switch b := &t.Bars[next]; b.Kind {
			case Holds:
				r.owners = append(r.owners[max(0, len(r.owners)-maxHolders):], b)
			case Believes:
				r.believers = append(r.believers[max(0, len(r.believers)-maxHolders):], b)
			}
		}
		over := func(b *Bar) bool { return b.To <= i }
		r.owners = slices.DeleteFunc(r.owners, over)
		r.believers = slices.DeleteFunc(r.believers, over)
		r.learn(h, e)

		s := Step{Lane: -1, Resource: text.Terminal(narrate.Resource(h, e.Resource)), Generation: r.generation}
		s.Owner = names(h, r.owners)
		s.Believers = names(h, r.believers)
		s.Version = r.version(h, e.Resource)
		if lane, ok := t.laneOf[scene(h, e, coordinator)]; ok && e.Kind != history.Settled {
			s.Lane = lane
		}
		switch {
		case e.Kind == history.Entered && e.State == history.Proposed:
			carried[e.Actor] = ""
			refused[e.Actor] = ""
		case e.Kind == history.Entered && e.State == history.Committing, e.Kind.Commit():
			carried[e.Actor] = envelope(h, e)
			refused[e.Actor] = ""
		case e.Kind == history.Refused:
			carried[e.Actor] = envelope(h, e)
			fallthrough
		case e.Kind == history.Told:
			refused[e.Actor] = text.Terminal(narrate.Reasons(h, e.Target, e.Refusal))
		}
		if e.Kind != history.Settled {
			s.Envelope = carried[e.Actor]
			s.Refusal = refused[e.Actor]
		}
		if e.Kind == history.Read {
			s.Envelope = envelope(h, e)
			s.Refusal = ""
		}
		s.Glyph, s.Status = workerStatus(e)
		visit(i, s)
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

func initial(h *history.History, resource fence.Resource) *standing {
	r := &standing{versions: map[uint8]string{}}
	if resource >= 0 && int(resource) < len(h.Setup.Resources) && h.Setup.Resources[resource].Generation > 0 {
		r.generation = fmt.Sprint(h.Setup.Resources[resource].Generation)
	}
	return r
}

func (r *standing) learn(h *history.History, e *history.Event) {
	_, known := r.versions[e.Target]
	switch {
	case e.Kind == history.Granted && e.Token != 0:
		r.generation = fmt.Sprint(e.Token)
	case e.Kind == history.Reclaimed && e.Token != 0:
		r.generation = fmt.Sprintf("%d has been reclaimed", e.Token)
	case e.Kind.Commit(), e.Kind == history.Touched, e.Kind == history.Read && !known:
		r.versions[e.Target] = record(h, e.Resource, e.Version, e.Value)
	}
}

func record(h *history.History, resource fence.Resource, version fence.Version, value int64) string {
	if resource >= 0 && int(resource) < len(h.Setup.Resources) {
		if info := &h.Setup.Resources[resource]; len(info.Labels) > 0 || info.HasMin || info.HasMax {
			return fmt.Sprintf("%d (%s)", version, text.Terminal(h.Setup.ValueText(resource, value)))
		}
	}
	return fmt.Sprint(version)
}

func (r *standing) version(h *history.History, resource fence.Resource) string {
	var parts []string
	for i, target := range h.Setup.Targets {
		s, ok := r.versions[uint8(i)]
		if !ok && resource >= 0 && int(resource) < len(h.Setup.Resources) {
			s = record(h, resource, h.Setup.Resources[resource].Version, h.Setup.Resources[resource].Value)
		}
		if len(h.Setup.Targets) > 1 {
			s += " in " + text.Terminal(target.Name)
		}
		parts = append(parts, s)
	}
	return strings.Join(parts, ", ")
}

func names(h *history.History, bars []*Bar) string {
	const most = 6
	var list []string
	for _, b := range bars[:min(len(bars), most)] {
		list = append(list, text.Terminal(narrate.Actor(h, b.Actor)))
	}
	if len(bars) > most {
		list = append(list, "more")
	}
	return strings.Join(list, " and ")
}

func envelope(h *history.History, e *history.Event) string {
	parts := []string{fmt.Sprintf("intent %d", e.Intent), "no " + narrate.TokenWord(h, e.Target)}
	if e.Intent == 0 {
		parts[0] = "no intent"
	}
	if e.Token != 0 {
		parts[1] = fmt.Sprintf("%s %d", narrate.TokenWord(h, e.Target), e.Token)
	}
	if e.Flags&history.HasExpected != 0 {
		parts = append(parts, fmt.Sprintf("expects version %d", e.Expected))
	}
	if e.Actor >= 0 && int(e.Actor) < len(h.Setup.Actors) && h.Setup.Actors[e.Actor].Release != "" {
		parts = append(parts, "release "+text.Terminal(h.Setup.Actors[e.Actor].Release))
	}
	return strings.Join(parts, ", ")
}
