package jsonreport

import (
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/recorded"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// CheckOf is the document for the verdict on a history, which docs/histories.md describes.
func CheckOf(r *recorded.Result) Check {
	doc := Check{
		Format:          Format,
		Files:           r.Files,
		Verdict:         r.Verdict,
		Reasons:         append([]string{}, r.Reasons...),
		Broken:          []checkFinding{},
		Digest:          r.Digest.String(),
		Simulated:       r.Simulated,
		Origin:          r.Origin,
		Uncertainty:     histfile.Seconds(r.Uncertainty),
		CanSettle:       orEmpty(recorded.CanSettle(r)),
		Affected:        affectedOf(r),
		AffectedLeftOff: r.AffectedLeftOff,
		Lookalikes:      orEmpty(r.Lookalikes),
		Events:          r.EventCount,
		Resources:       r.ResourceCount,
		Excerpt:         r.Excerpt,
		Notes:           append([]string{}, r.Notes...),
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
		finding := checkFinding{Invariant: f.Invariant, Verdict: f.Answer, Why: f.Why, ClientTimes: f.ClientTimes}
		doc.Invariants = append(doc.Invariants, placed(finding, f.Event))
	}
	events := histfile.Events(r.History)
	r.HideUnrecorded(events)
	doc.History = withValueTexts(events, r.History)
	return doc
}

// Check is the document of check.
type Check struct {
	Format          int                `json:"format"`
	Files           []string           `json:"files"`
	Verdict         sim.Verdict        `json:"verdict"`
	Reasons         []string           `json:"reasons"`
	Broken          []checkFinding     `json:"broken"`
	Invariants      []checkFinding     `json:"invariants"`
	CanSettle       []invariants.Name  `json:"can_settle"`
	Affected        []affectedResource `json:"affected"`
	AffectedLeftOff int                `json:"affected_left_off"`
	Lookalikes      [][]string         `json:"lookalikes"`
	Events          int                `json:"events"`
	Resources       int                `json:"resources"`
	Digest          string             `json:"digest"`
	Simulated       bool               `json:"simulated"`
	Origin          time.Time          `json:"origin,omitzero"`
	Uncertainty     histfile.Seconds   `json:"clock_uncertainty_s"`
	Notes           []string           `json:"notes"`
	Excerpt         bool               `json:"excerpt"`
	History         []Event            `json:"history"`
}

type checkFinding struct {
	Invariant   invariants.Name `json:"invariant"`
	Verdict     recorded.Answer `json:"verdict,omitempty"`
	Why         string          `json:"why"`
	Event       *int            `json:"event,omitempty"`
	File        string          `json:"file,omitempty"`
	Line        int             `json:"line,omitempty"`
	ClientTimes bool            `json:"client_times,omitempty"`
}

type affectedResource struct {
	Resource string          `json:"resource"`
	Events   []affectedEvent `json:"events"`
}

type affectedEvent struct {
	loggedEvent
	Broken    []invariants.Name `json:"broken"`
	Suspected []invariants.Name `json:"suspected"`
	Why       string            `json:"why"`
	Replaced  *loggedEvent      `json:"replaced,omitempty"`
}

type loggedEvent struct {
	File    string           `json:"file"`
	Line    int              `json:"line"`
	At      histfile.Seconds `json:"at"`
	Kind    history.Kind     `json:"event"`
	Actor   string           `json:"actor,omitempty"`
	Intent  string           `json:"intent,omitempty"`
	Target  string           `json:"target,omitempty"`
	Token   fence.Token      `json:"token,omitempty"`
	Version *fence.Version   `json:"version,omitempty"`
	Value   string           `json:"value,omitempty"`
}

func affectedOf(r *recorded.Result) []affectedResource {
	all := []affectedResource{}
	for _, affected := range r.Affected {
		resource := affectedResource{Resource: affected.Resource}
		for _, e := range affected.Events {
			out := affectedEvent{
				loggedEvent: loggedEventOf(e.LoggedEvent),
				Broken:      orEmpty(e.Broken),
				Suspected:   orEmpty(e.Suspected),
				Why:         e.Why,
			}
			if e.Replaced != nil {
				out.Replaced = new(loggedEventOf(*e.Replaced))
			}
			resource.Events = append(resource.Events, out)
		}
		all = append(all, resource)
	}
	return all
}

func loggedEventOf(e recorded.LoggedEvent) loggedEvent {
	return loggedEvent{
		File: e.Place.File, Line: e.Place.Line, At: histfile.Seconds(e.At), Kind: e.Kind,
		Actor: e.Actor, Intent: e.Intent, Target: e.Target, Token: e.Token, Version: e.Version, Value: e.Value,
	}
}
