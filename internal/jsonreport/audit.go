package jsonreport

import (
	"github.com/fencesim/fencesim/internal/audit"
	"github.com/fencesim/fencesim/sim"
)

// Audit is the document of audit.
type Audit struct {
	Format      int         `json:"format"`
	Name        string      `json:"name"`
	Source      string      `json:"source"`
	Verdict     sim.Verdict `json:"verdict"`
	Seed        string      `json:"seed"`
	Runs        int64       `json:"runs"`
	Interrupted bool        `json:"interrupted"`
	Notes       []string    `json:"notes"`
	Questions   []Question  `json:"questions"`
}

// Question is an [audit.Finding].
type Question struct {
	Number   int          `json:"number"`
	Name     string       `json:"name"`
	Question string       `json:"question"`
	Answer   audit.Answer `json:"answer"`
	Evidence string       `json:"evidence"`
	Changed  string       `json:"changed,omitempty"`
	Failure  *Failure     `json:"failure,omitempty"`
}

// AuditOf is the document for the audit of the scenario in source.
func AuditOf(r *audit.Result, source string) (Audit, error) {
	doc := Audit{
		Format:      Format,
		Name:        r.Scenario.Name,
		Source:      source,
		Verdict:     r.Verdict(),
		Seed:        r.Seed,
		Runs:        r.Runs,
		Interrupted: r.Interrupted,
	}
	doc.Notes = orEmpty(r.Notes)
	for _, f := range r.Findings {
		q := Question{
			Number:   f.Number,
			Name:     f.Name,
			Question: f.Question,
			Answer:   f.Answer,
			Evidence: f.Evidence,
			Changed:  f.Changed,
		}
		if f.Failure != nil {
			failure, err := failureOf(f.Failure)
			if err != nil {
				return doc, err
			}
			q.Failure = &failure
			failure.Replay = f.Saved
		}
		doc.Questions = append(doc.Questions, q)
	}
	return doc, nil
}
