package reports

import (
	"cmp"
	"fmt"
	"io"

	"github.com/fencesim/fencesim/internal/audit"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim"
)

// AuditText writes the answers of an audit. Source is the scenario's file or
// built-in name, as it was typed.
func AuditText(w io.Writer, r *audit.Result, source string, style Style) error {
	p := newPrinter(style)
	verdict := r.Verdict()
	p.title(standingInks[verdictStanding(verdict)], verdictWord(verdict), cmp.Or(r.Scenario.Name, source), r.Scenario.About)
	inks := map[audit.Answer]term.Ink{audit.Yes: term.Green, audit.No: term.Red, audit.CannotBeShown: term.Yellow}
	for i := range r.Findings {
		f := &r.Findings[i]
		p.Gap()
		p.Prose(term.Bold.Of(f.Question), term.Plain.Of(fmt.Sprintf("%4d. ", f.Number)))
		p.Line(margin(6), inks[f.Answer].Of(f.Answer.Words()))
		p.Prose(term.Plain.Of(f.Evidence), margin(6))
		if f.Failure == nil {
			continue
		}
		if f.Changed != "" {
			p.Prose(term.Dim.Of(foundWith(f)), margin(6))
		}
		for _, command := range refutationCommands(r, f, source) {
			p.Line(margin(8), term.Cyan.Of(command))
		}
		for _, line := range refutationRemedies(f.Failure) {
			p.Prose(term.Plain.Of(line), margin(6))
		}
		if style.Verbose || style.Lanes {
			p.story(f.Failure.History, failureStory(f.Failure), violationOf(f.Failure))
		}
	}
	p.Gap()
	p.Line(margin(2), term.Bold.Of(auditTally(r)))
	p.Prose(term.Dim.Of(auditCovered(r)), margin(2))
	p.facts(systemFacts(&r.Scenario, r.Notes))
	return p.Flush(w)
}

// refutationRemedies has a line for each change that has any effect on a failure.
func refutationRemedies(f *sim.Failure) (lines []string) {
	ranked := rankedRemedies(f)
	if len(ranked) > 0 && ranked[0].Effect != sim.Repairs {
		lines = append(lines, noRepair)
	}
	for _, r := range ranked {
		if r.Effect != sim.NoEffect {
			lines = append(lines, fullStop(remedyText(&r).Label+": "+r.Change))
		}
	}
	return lines
}

func auditTally(r *audit.Result) string {
	return fmt.Sprintf(
		"%d yes, %d no, and %d that simulation cannot show.",
		r.Count(audit.Yes),
		r.Count(audit.No),
		r.Count(audit.CannotBeShown),
	)
}

func auditCovered(r *audit.Result) string {
	return fmt.Sprintf(
		"From %s with seed %s. A yes is about the design as its scenario describes it, not about its code.",
		text.Count(r.Runs, "run"),
		r.Seed,
	)
}

func foundWith(f *audit.Finding) string {
	return fmt.Sprintf("Found %s, with seed %s.", f.Changed, f.Failure.Seed)
}

func refutationCommands(r *audit.Result, f *audit.Finding, source string) []string {
	s := Searched{Result: &sim.Result{}, Saved: map[invariants.Name]string{f.Failure.Invariant: f.Saved}}
	// A seed replays only on the scenario that it was found in.
	if f.Changed == "" {
		s.Source = source
	}
	if r.Scenario.Script != nil {
		s.Result.Search = sim.Scripted
	}
	return s.replayCommands(f.Failure)
}
