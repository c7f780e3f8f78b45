// Package jsonreport is what simrun prints with --json: the documents' types, and
// their making from results and back. docs/commands.md describes the fields.
//
// A list is never null, and no field depends on the wall clock.
package jsonreport

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// Format is the version of every document.
const Format = 1

// Write prints a document, in one write.
func Write[D any](w io.Writer, document D) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(document)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Problem is an error, with its place where it has one.
type Problem struct {
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
}

// Refused is the document of a command that has nothing to report but errors.
type Refused struct {
	Format int       `json:"format"`
	Errors []Problem `json:"errors"`
}

// Refusal is the document for the errors joined in err.
func Refusal(err error) Refused { return Refused{Format, problems(err)} }

func problems(err error) []Problem {
	list := []Problem{}
	for _, one := range Split(err) {
		p := Problem{Message: one.Error()}
		if at, ok := errors.AsType[*scenarios.Error](one); ok {
			p.File = at.File
			p.Line = at.Line
			p.Column = at.Column
		}
		list = append(list, p)
	}
	return list
}

// Split undoes [errors.Join].
func Split(err error) (list []error) {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	// An error made with several %w has words of its own, and stays whole.
	if !ok || errors.Join(joined.Unwrap()...).Error() != err.Error() {
		return []error{err}
	}
	for _, inner := range joined.Unwrap() {
		list = append(list, Split(inner)...)
	}
	return list
}

// List is the document of "simrun list".
type List struct {
	Format       int      `json:"format"`
	Scenarios    []Listed `json:"scenarios"`
	Coordinators []System `json:"coordinators"`
	Targets      []System `json:"targets"`
}

// Listed is a built-in scenario.
type Listed struct {
	Name     string        `json:"name"`
	About    string        `json:"about"`
	Contract spec.Contract `json:"contract"`
	Scripted bool          `json:"scripted"`
	Expect   Expect        `json:"expect"`
}

// Expect is a [spec.Expect].
type Expect struct {
	Breaks  []invariants.Name            `json:"breaks"`
	Where   map[invariants.Name][]string `json:"where,omitempty"`
	Commits float64                      `json:"commits,omitempty"`
	Seed    string                       `json:"seed"`
	Sees    []spec.Sight                 `json:"sees"`
}

func expectOf(e spec.Expect) Expect {
	return Expect{orEmpty(e.Breaks), e.Where, e.Commits, e.Seed, orEmpty(e.Sees)}
}

// ListOf is the document that lists scenarios.
func ListOf(all []spec.Scenario) List {
	doc := List{
		Format:       Format,
		Scenarios:    []Listed{},
		Coordinators: systemsOf(systems.Coordinators()),
		Targets:      systemsOf(systems.Targets()),
	}
	for _, s := range all {
		doc.Scenarios = append(doc.Scenarios, Listed{s.Name, s.About, s.Contract, s.Script != nil, expectOf(s.Expect)})
	}
	return doc
}

// Init is the document of "simrun init".
type Init struct {
	Format int `json:"format"`
	// File is empty if none was written.
	File     string `json:"file"`
	Scenario string `json:"scenario"`
}

// Started is the document for a starter scenario.
func Started(path string, content []byte) Init { return Init{Format, path, string(content)} }
