package gotest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim"
)

// Advice is a paragraph to follow a report.
func Advice(heading string, lines ...string) string {
	return "\n  " + heading + "\n    " + strings.Join(lines, "\n    ") + "\n"
}

// ReplayReport is the text of one run.
func ReplayReport(r *sim.Replayed) string {
	var b strings.Builder
	_ = reports.ReplayText(&b, r, reports.Style{}) // a Builder takes every write
	return b.String()
}

// ReportError writes the reports of a test that an error has ended, so that CI does not take it for absent.
func (env Env) ReportError(test string, cause error) error {
	stopped := &sim.Result{Verdict: sim.Inconclusive, Reasons: []string{cause.Error()}}
	return errors.Join(cause, env.WriteReports(test, reports.Searched{Result: stopped}))
}

// WriteReports writes a test's page and its JUnit XML, if the environment names a folder for them.
func (env Env) WriteReports(test string, result reports.Searched) error {
	if env.Reports == "" {
		return nil
	}
	if err := os.MkdirAll(env.Reports, 0o777); err != nil {
		return fmt.Errorf("%s: %w", ReportsVar, err)
	}
	named := *result.Result
	named.Scenario.Name = test
	result.Result = &named
	write := func(extension string, report func(io.Writer, []reports.Searched) error) error {
		var b bytes.Buffer
		if err := report(&b, []reports.Searched{result}); err != nil {
			return err
		}
		// Tests of other packages can have the same name, and share the folder.
		return atomicfile.Write(
			filepath.Join(env.Reports, safeName(test)+"-"+hash([]byte(packageUnderTest()))+extension),
			b.Bytes(),
		)
	}
	return errors.Join(write(".html", reports.HTML), write(".xml", reports.JUnit))
}
