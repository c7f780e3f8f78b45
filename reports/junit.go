package reports

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr,omitempty"`
	// Time is always 0, so that the same search gives the same bytes.
	Time int `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    int           `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitSkip    `xml:"skipped"`
}

type junitSkip struct {
	Message string `xml:"message,attr"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

// JUnit writes a test suite for each scenario. A search has a test case for each
// invariant, and a gate has one for the expectation. "Cannot tell" is an
// error, since a skipped test would show as green.
func JUnit(w io.Writer, all []Searched) error {
	doc := junitSuites{junitCounts: junitCounts{Name: "fencesim"}}
	for _, s := range toldApart(all) {
		suite := junitSuite{junitCounts: junitCounts{Name: text.Terminal(s.name())}, Cases: s.junitCases()}
		for _, fact := range s.covered() {
			suite.Properties = append(suite.Properties, junitProperty{fact.Label, text.Terminal(fact.Text)})
		}
		for i := range suite.Cases {
			c := &suite.Cases[i]
			c.Class = suite.Name
			suite.count(c)
			doc.count(c)
		}
		doc.Suites = append(doc.Suites, suite)
	}
	out, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	// Only a body has line breaks, and it is easier to read with real ones.
	_, err = io.WriteString(w, xml.Header+strings.ReplaceAll(string(out), "&#xA;", "\n")+"\n")
	return err
}

func (n *junitCounts) count(c *junitCase) {
	n.Tests++
	if c.Failure != nil {
		n.Failures++
	}
	if c.Error != nil {
		n.Errors++
	}
	if c.Skipped != nil {
		n.Skipped++
	}
}

func (s Searched) junitCases() (cases []junitCase) {
	r := s.Result
	if s.skipped {
		return []junitCase{{Name: "verdict", Skipped: &junitSkip{text.Terminal(s.complaint())}}}
	}
	if r.Expectation != "" || s.standing() == standsUndecided {
		c := junitCase{Name: "expectation"}
		if r.Expectation == "" {
			c.Name = "verdict"
		}
		p := newPrinter(Style{})
		p.search(s)
		switch problem := (&junitProblem{s.word(), text.Terminal(s.complaint()), p.String()}); s.standing() {
		case standsFailed:
			c.Failure = problem
		case standsUndecided:
			c.Error = problem
		}
		return []junitCase{c}
	}
	names := slices.Clone(r.Checked)
	for i := range r.Broken {
		if name := r.Broken[i].Invariant; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		c := junitCase{Name: text.Terminal(string(name))}
		if i := slices.IndexFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == name }); i >= 0 {
			p := newPrinter(Style{})
			p.failure(s, &r.Broken[i])
			c.Failure = &junitProblem{c.Name, text.Terminal(r.Broken[i].Why), p.String()}
		}
		cases = append(cases, c)
	}
	return cases
}
