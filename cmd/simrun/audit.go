package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/internal/audit"
	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/internal/saved"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim"
)

func auditCommand(a *app) *cobra.Command {
	s := newSearch(a)
	cmd := &cobra.Command{
		Use:   "audit SCENARIO",
		Short: "Answer twelve questions about a design",
		Long: `Audit puts twelve questions to a design in which several workers change shared state.
Each is answered yes, no or "cannot be shown by simulation", with its evidence.

It searches the scenario as it stands, then under every fault, with aliases and with
slow calls. The run behind each no is saved as a file that replays it, and changes to
the design are tried against it.
Exit codes: 1 on any no, else 3 if there is no yes, else 0.`,
		Example: `  simrun audit fenced
  simrun audit fencesim/orders.yaml --html audit.html`,
		Args:              arguments(1, 1, "one scenario: a file or a built-in name"),
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := a.open(args[0])
			if err != nil {
				return err
			}
			ctx := a.interruptible(cmd.Context())
			s.options.States = e.States
			bar := newProgress(a.stderr, e.Scenario.Name, 0, 1, 0)
			s.options.Progress = bar.update
			result, err := audit.Run(ctx, e.Scenario, s.options)
			bar.clear()
			if err != nil {
				return e.Locate(err)
			}
			a.exitWith(verdictCode(result.Verdict()))
			unsaved := a.saveRefutations(&s.folder, e.Source, result)
			return errors.Join(unsaved, a.reportAudit(result, e.Source))
		},
	}
	s.budgetFlags(cmd)
	s.remediesFlag(cmd)
	s.outFlag(cmd)
	a.styleFlags(cmd)
	a.htmlFlag(cmd)
	cmd.Flags().SortFlags = false
	return cmd
}

// saveRefutations saves each run once, however many questions it refutes.
func (a *app) saveRefutations(folder *saved.Folder, source string, r *audit.Result) (failed error) {
	paths := map[*sim.Failure]string{}
	for i := range r.Findings {
		f := &r.Findings[i]
		if _, done := paths[f.Failure]; f.Failure != nil && !done {
			path, err := folder.Save(source, f.Failure)
			paths[f.Failure] = path
			failed = errors.Join(failed, err, a.outputs.spare(path))
		}
		f.Saved = paths[f.Failure]
	}
	return failed
}

func (a *app) reportAudit(r *audit.Result, source string) error {
	unwritten := a.writeHTML(func(w io.Writer) error { return reports.AuditHTML(w, r, source) })
	if !a.json {
		return errors.Join(reports.AuditText(a.stdout, r, source, a.style()), unwritten)
	}
	doc, err := jsonreport.AuditOf(r, source)
	if err == nil {
		err = jsonreport.Write(a.stdout, doc)
	}
	return errors.Join(err, unwritten)
}
