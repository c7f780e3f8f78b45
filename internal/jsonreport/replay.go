package jsonreport

import (
	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// Replay is the document of "simrun replay".
type Replay struct {
	Format    int               `json:"format"`
	Name      string            `json:"name"`
	Seed      string            `json:"seed"`
	Verdict   sim.Verdict       `json:"verdict"`
	Answer    sim.Answer        `json:"answer,omitempty"`
	StoppedBy string            `json:"stopped_by,omitempty"`
	Reasons   []string          `json:"reasons"`
	Checked   []invariants.Name `json:"checked"`
	Broken    []Violation       `json:"broken"`
	Digest    string            `json:"digest"`
	History   []Event           `json:"history"`
}

// Event is an event of a history, in a report.
type Event struct {
	histfile.Event
	// ValueText is the text for which Value stands, if the resource holds text.
	ValueText *string `json:"value_text,omitempty"`
}

func withValueTexts(events []histfile.Event, h *history.History) []Event {
	all := make([]Event, len(events))
	for i := range events {
		all[i].Event = events[i]
		e := &h.Events[i]
		showsRecord := events[i].Value != nil && e.Kind >= history.Read && e.Kind <= history.Deduplicated
		if showsRecord && len(h.Setup.Resources[e.Resource].Labels) > 0 {
			all[i].ValueText = new(h.Setup.ValueText(e.Resource, e.Value))
		}
	}
	return all
}

// Violation is an [invariants.Violation].
type Violation struct {
	Invariant invariants.Name `json:"invariant"`
	Event     int             `json:"event"`
	Why       string          `json:"why"`
}

// ReplayOf is the document for one run.
func ReplayOf(r *sim.Replayed) Replay {
	doc := Replay{
		Format:    Format,
		Name:      r.Scenario.Name,
		Seed:      r.Seed,
		Verdict:   r.Verdict,
		Answer:    r.Answer,
		StoppedBy: r.StoppedBy,
		Reasons:   orEmpty(r.Reasons),
		Checked:   orEmpty(r.Checked),
		Broken:    []Violation{},
		Digest:    r.Digest.String(),
		History:   withValueTexts(histfile.Events(r.History), r.History),
	}
	for _, v := range r.Broken {
		doc.Broken = append(doc.Broken, Violation(v))
	}
	return doc
}
