package jsonreport

import (
	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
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
	History   []histfile.Event  `json:"history"`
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
		Reasons: orEmpty(
			r.Reasons,
		),
		Checked: orEmpty(r.Checked),
		Broken:  []Violation{},
		Digest:  r.Digest.String(),
		History: []histfile.Event{},
	}
	if r.History != nil {
		doc.History = histfile.Events(r.History)
	}
	for _, v := range r.Broken {
		doc.Broken = append(doc.Broken, Violation(v))
	}
	return doc
}
