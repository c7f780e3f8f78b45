package jsonreport

import (
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/recorded"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
)

// CheckOf is the document for the verdict on a history, which docs/histories.md describes.
func CheckOf(r *recorded.Result) Check {
	doc := Check{
		Format:    Format,
		Files:     r.Files,
		Verdict:   r.Verdict,
		Reasons:   append([]string{}, r.Reasons...),
		Broken:    []checkFinding{},
		Digest:    r.Digest.String(),
		Simulated: r.Simulated,
		Origin:    r.Origin,
		Uncertainty: histfile.Seconds(
			r.Uncertainty,
		),
		Notes:   append([]string{}, r.Notes...),
		History: histfile.Events(r.History),
	}
	placed := func(f checkFinding, event int) checkFinding {
		if event >= 0 {
			f.Event = &event
			f.File = r.Places[event].File
			f.Line = r.Places[event].Line
		}
		return f
	}
	for _, v := range r.Broken {
		doc.Broken = append(doc.Broken, placed(checkFinding{Invariant: v.Invariant, Why: v.Why}, v.Event))
	}
	for _, f := range r.Findings {
		doc.Invariants = append(
			doc.Invariants,
			placed(checkFinding{Invariant: f.Invariant, Verdict: f.Answer, Why: f.Why}, f.Event),
		)
	}
	r.HideUnrecorded(doc.History)
	return doc
}

// Check is the document of check.
type Check struct {
	Format      int              `json:"format"`
	Files       []string         `json:"files"`
	Verdict     sim.Verdict      `json:"verdict"`
	Reasons     []string         `json:"reasons"`
	Broken      []checkFinding   `json:"broken"`
	Invariants  []checkFinding   `json:"invariants"`
	Digest      string           `json:"digest"`
	Simulated   bool             `json:"simulated"`
	Origin      time.Time        `json:"origin,omitzero"`
	Uncertainty histfile.Seconds `json:"clock_uncertainty_s"`
	Notes       []string         `json:"notes"`
	History     []histfile.Event `json:"history"`
}

type checkFinding struct {
	Invariant invariants.Name `json:"invariant"`
	Verdict   recorded.Answer `json:"verdict,omitempty"`
	Why       string          `json:"why"`
	Event     *int            `json:"event,omitempty"`
	File      string          `json:"file,omitempty"`
	Line      int             `json:"line,omitempty"`
}
