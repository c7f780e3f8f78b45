package jsonreport

import (
	"cmp"
	"fmt"

	"github.com/fencesim/fencesim/internal/measured"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// Searches is the document of run, gate and merge.
type Searches struct {
	Format    int        `json:"format"`
	Scenarios []Scenario `json:"scenarios"`
	// Errors has what could not be read, searched or saved.
	Errors []Problem `json:"errors"`
}

// Scenario is a [sim.Result].
type Scenario struct {
	Name        string          `json:"name"`
	About       string          `json:"about"`
	Source      string          `json:"source"`
	Line        int             `json:"line,omitempty"`
	Design      string          `json:"design,omitempty"`
	Failure     *Saved          `json:"failure,omitempty"`
	Verdict     sim.Verdict     `json:"verdict"`
	Expectation sim.Expectation `json:"expectation,omitempty"`
	Reasons     []string        `json:"reasons"`
	Doubts      []Doubt         `json:"doubts"`
	Notes       []string        `json:"notes"`
	Runs        int64           `json:"runs"`
	Events      int64           `json:"events"`
	Digest      string          `json:"digest"`
	Aimed       Aimed           `json:"aimed"`
	Broken      []Failure       `json:"broken"`

	// These are given for an exhaustive search.
	States   *int64   `json:"states,omitempty"`
	Complete *bool    `json:"complete,omitempty"`
	Bounds   []string `json:"bounds,omitzero"`

	Search      sim.Search        `json:"search"`
	Seed        string            `json:"seed"`
	Budget      int64             `json:"budget"`
	Shard       Shard             `json:"shard"`
	Unfinished  int64             `json:"unfinished"`
	Interrupted bool              `json:"interrupted"`
	Fingerprint string            `json:"fingerprint"`
	Expect      Expect            `json:"expect"`
	Checked     []invariants.Name `json:"checked"`
	Faults      []history.Fault   `json:"faults"`
	Coverage    stats.Coverage    `json:"coverage"`
	Metrics     []Slice           `json:"metrics"`
	// Text is the scenario as a file, for a merge to report from. It is absent if no file could hold it.
	Text string `json:"scenario,omitempty"`
}

// Doubt is a [results.Doubt].
type Doubt struct {
	Cause results.Cause `json:"cause"`
	About string        `json:"about,omitempty"`
	Text  string        `json:"text"`
}

// Aimed is a [results.Aimed].
type Aimed struct {
	Runs   int64  `json:"runs"`
	Events int64  `json:"events"`
	Digest string `json:"digest"`
	Places int64  `json:"places"`
	Swept  int64  `json:"swept"`
}

// Saved is a [spec.Failure].
type Saved struct {
	Invariant invariants.Name `json:"invariant"`
	Seed      string          `json:"seed"`
}

// Shard is a [sim.Shard]. The whole is 0 of 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Slice is the counts of a [stats.Slice], and the figures that follow from them.
type Slice struct {
	stats.Slice
	// Figures has null for what could not be measured.
	Figures map[string]*float64 `json:"figures"`
}

// Failure is a [sim.Failure].
type Failure struct {
	Invariant invariants.Name `json:"invariant"`
	Why       string          `json:"why"`
	Seed      string          `json:"seed"`
	Digest    string          `json:"digest"`
	Run       int64           `json:"run"`
	Count     int64           `json:"count"`
	Aimed     bool            `json:"aimed"`
	Steps     int             `json:"steps"`
	Replay    string          `json:"replay"`
	Script    []spec.Step     `json:"script"`
	// Story is the text of a scenario file, from which a merge tells and saves the failure.
	Story    string   `json:"story"`
	Remedies []Remedy `json:"remedies"`
}

// Remedy is a [sim.Remedy].
type Remedy struct {
	Change    string          `json:"change"`
	Effect    sim.Effect      `json:"effect"`
	StoppedBy string          `json:"stopped_by"`
	Runs      int64           `json:"runs"`
	Seed      string          `json:"seed"`
	Breaks    invariants.Name `json:"breaks,omitempty"`
	// Story is the failure's on the changed design, as a scenario file, if the change repairs it.
	Story string `json:"story,omitempty"`
}

// Searched is a result and where it came from, as in reports.Searched.
type Searched struct {
	Result *sim.Result
	Source string
	Design string
	Line   int
	Saved  map[invariants.Name]string
}

// SearchesOf is the document for some results, and for the errors joined in failed.
func SearchesOf(all []Searched, failed error) (Searches, error) {
	doc := Searches{Format: Format, Scenarios: []Scenario{}, Errors: problems(failed)}
	for _, s := range all {
		one := scenarioOf(s)
		for i := range s.Result.Broken {
			f, err := failureOf(&s.Result.Broken[i])
			if err != nil {
				return doc, fmt.Errorf("the story of %s in %q: %w", f.Invariant, one.Name, err)
			}
			f.Replay = s.Saved[f.Invariant]
			one.Broken = append(one.Broken, f)
		}
		doc.Scenarios = append(doc.Scenarios, one)
	}
	return doc, nil
}

func scenarioOf(s Searched) Scenario {
	r := s.Result
	one := Scenario{
		Name:        r.Scenario.Name,
		About:       r.Scenario.About,
		Source:      s.Source,
		Line:        s.Line,
		Design:      s.Design,
		Failure:     (*Saved)(r.Scenario.Failure),
		Verdict:     r.Verdict,
		Expectation: r.Expectation,
		Reasons:     orEmpty(r.Reasons),
		Notes:       orEmpty(r.Notes),
		Runs:        r.Runs,
		Events:      r.Events,
		Digest:      r.Digest.String(),
		Broken:      []Failure{},
		Search:      r.Search,
		Seed:        r.Seed,
		Budget:      r.Budget,
		Shard:       Shard{r.Shard.Index, cmp.Or(r.Shard.Count, 1)},
		Unfinished:  r.Unfinished,
		Interrupted: r.Interrupted,
		Fingerprint: r.Fingerprint.String(),
		Expect:      expectOf(r.Scenario.Expect),
		Checked:     orEmpty(r.Checked),
		Faults:      orEmpty(r.Faults),
		Coverage:    r.Coverage,
		Metrics:     []Slice{},
	}
	one.Aimed = Aimed{r.Aimed.Runs, r.Aimed.Events, r.Aimed.Digest.String(), r.Aimed.Places, r.Aimed.Swept}
	one.Doubts = []Doubt{}
	for _, d := range r.Doubts {
		one.Doubts = append(one.Doubts, Doubt(d))
	}
	one.Text, _ = fileOf(r.Scenario) // that of a Go test may be only a name
	if r.Search == sim.Exhaustive {
		one.Bounds = orEmpty(r.Bounds)
		one.States = &r.States
		one.Complete = &r.Complete
	}
	if one.Coverage.Strikes == nil {
		one.Coverage.Strikes = map[history.Fault]map[history.Site]int64{}
	}
	if one.Coverage.Seen == nil {
		one.Coverage.Seen = map[spec.Sight]int64{}
	}
	for _, counts := range r.Metrics {
		slice := Slice{counts, map[string]*float64{}}
		for _, m := range counts.Metrics() {
			name := m.Name
			if m.Unit == stats.Seconds {
				name += "_s"
			}
			slice.Figures[name] = nil
			if m.Measured {
				slice.Figures[name] = &m.Value
			}
		}
		one.Metrics = append(one.Metrics, slice)
	}
	return one
}

func failureOf(f *sim.Failure) (Failure, error) {
	story, err := fileOf(f.Story)
	one := Failure{
		Invariant: f.Invariant, Why: f.Why, Seed: f.Seed, Digest: f.Digest.String(), Run: f.Run, Count: f.Count,
		Steps: f.Steps, Script: orEmpty(f.Story.Script), Story: story, Aimed: f.Aimed, Remedies: []Remedy{},
	}
	for _, r := range f.Remedies {
		remedy := Remedy{
			Change:    r.Change,
			Effect:    r.Effect,
			StoppedBy: r.StoppedBy,
			Runs:      r.Runs,
			Seed:      r.Seed,
			Breaks:    r.Breaks,
		}
		if r.Effect == sim.Repairs && r.Story != nil && err == nil {
			remedy.Story, err = fileOf(*r.Story)
		}
		one.Remedies = append(one.Remedies, remedy)
	}
	return one, err
}

// fileOf writes a scenario so that it needs no other file.
func fileOf(s spec.Scenario) (string, error) {
	file, err := scenarios.Marshal(measured.Detached(s))
	return string(file), err
}
