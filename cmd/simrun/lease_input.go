package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/fencesim/fencesim/internal/durations"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/sizing"
)

// leaseInput is the durations that the flags name.
type leaseInput struct {
	all      sizing.Durations // unless they are grouped
	groups   []sizing.Group
	sources  []sizing.Source
	observed time.Duration // by all files together; 0 if one does not show it
}

func (l *lease) readStalls() (*leaseInput, error) {
	switch {
	case len(l.stalls) == 0:
		return &leaseInput{}, nil
	case len(l.stalls) == 1 && isDistribution(l.stalls[0]):
		return l.read("--stalls", l.stalls[0], nil)
	}
	return l.read("--stalls", "", l.stalls)
}

// read takes the distribution that a flag gave, or else the files.
func (l *lease) read(flag, expr string, files []string) (*leaseInput, error) {
	in := &leaseInput{}
	if expr == "" {
		return in, l.readFiles(in, files, flag == "--stalls")
	}
	readsOtherFiles := l.question.System == sizing.SQS && l.question.Renewed()
	if len(files) > 0 || l.reading != (durations.Options{}) && !readsOtherFiles {
		return nil, fmt.Errorf(
			"%s stands in place of files, so it goes with neither a file nor the flags that read one",
			flag,
		)
	}
	percentiles, err := durations.ParsePercentiles(expr)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if percentiles != nil {
		in.all.Percentiles = sizingPercentiles(percentiles)
		return in, nil
	}
	d, err := dist.Parse(expr, func(string) ([]time.Duration, error) {
		return nil, errors.New("a file is a sample, not the true distribution; name it without file()")
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	in.all.Dist = &d
	return in, nil
}

func isDistribution(s string) bool {
	_, err := os.Stat(s)
	if err == nil {
		return false
	}
	_, err = text.ParseDuration(s)
	return err == nil || strings.HasSuffix(s, ")") || strings.Contains(s, "=") && !strings.ContainsAny(s, `/\`)
}

// quickRoundTrip is the least time between two pauses in which a renewal is taken to get through, without --round-trip.
const quickRoundTrip = 10 * time.Millisecond

func (l *lease) readFiles(in *leaseInput, files []string, areStalls bool) error {
	if len(files) == 0 {
		if f, ok := l.stdin.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
			return errors.New(
				"there are no durations to judge; name a file, pipe one in, or give --dist 'lognormal(4s, 1)'",
			)
		}
		files = []string{"-"}
	}
	options := l.reading
	options.Timeline = true
	if areStalls {
		options.JoinWithin = cmp.Or(l.question.RoundTrip, quickRoundTrip)
	}
	data, err := durations.Read(files, l.stdin, options)
	if err != nil {
		return err
	}
	in.all.Percentiles = sizingPercentiles(data.Percentiles)
	for _, g := range data.Groups {
		in.all = sizingDurations(g)
		in.all.InOrder = true
		if options.By != "" {
			in.groups = append(in.groups, sizing.Group{Name: g.Name, Durations: in.all})
		}
	}
	var count int64
	for _, f := range data.Files {
		if f.Unobserved > 0 && needsObserved(l.question) {
			f.Notes = append(f.Notes, gapNote(f))
		}
		in.sources = append(in.sources, sizingSource(f))
		in.observed += min(f.Observed, sizing.Unbounded-in.observed)
		count += f.Count
	}
	if slices.ContainsFunc(data.Files, func(f durations.File) bool { return f.Observed == 0 && f.Count > 0 }) {
		in.observed = 0
	}
	if count > 1e6 {
		// Durations hold no pointers, so collecting often is cheap, and the heap need not double.
		debug.SetGCPercent(25)
	}
	return nil
}

// needsObserved reports whether the files must show the time that they cover.
func needsObserved(q sizing.Question) bool { return q.Budget > 0 && q.PerDay == 0 && q.Observed == 0 }

func gapNote(f durations.File) string {
	gaps := text.About(f.Unobserved)
	days := int64(f.Unobserved.Hours() / 24)
	if days > 2 {
		gaps = text.Count(days, "day")
	}
	return fmt.Sprintf("Gaps between records that dwarf the others, %s in all, do not count as time observed, which "+
		"leaves %s. If the log did cover them, give the whole time with --observed.", gaps, text.About(f.Observed))
}

func sizingPercentiles(read []durations.Percentile) []sizing.Percentile {
	var all []sizing.Percentile
	for _, p := range read {
		all = append(all, sizing.Percentile(p))
	}
	return all
}

func sizingRanges(read []durations.Range) []sizing.Range {
	var all []sizing.Range
	for _, r := range read {
		all = append(all, sizing.Range(r))
	}
	return all
}

func sizingDurations(g durations.Group) sizing.Durations {
	d := sizing.Durations{Exact: g.Exact, Ranges: sizingRanges(g.Ranges)}
	if g.Unreadable > 0 {
		d.Ranges = append(d.Ranges, sizing.Range{Above: -1, AtMost: sizing.Unbounded, Count: g.Unreadable})
	}
	for _, h := range g.Hours {
		d.Hours = append(d.Hours, sizing.Hour{Start: h.Start, Exact: h.Exact, Ranges: sizingRanges(h.Ranges)})
	}
	return d
}

func sizingSource(f durations.File) sizing.Source {
	source := sizing.Source{
		Name:       f.Name,
		Format:     f.Format,
		Selected:   f.Selected,
		Unit:       f.Unit,
		Times:      f.Times,
		Count:      f.Count,
		CutOff:     f.CutOff,
		Unreadable: f.Unreadable,
		Notes:      f.Notes,
	}
	for _, skip := range f.Skipped {
		source.Skipped = append(source.Skipped, sizing.Skip(skip))
	}
	return source
}

func (in *leaseInput) judge(q sizing.Question) (r *sizing.Result, err error) {
	if needsObserved(q) {
		q.Observed = in.observed
	}
	if in.groups != nil {
		r, err = sizing.JudgeGroups(q, in.groups)
	} else {
		r, err = sizing.Judge(q, in.all)
	}
	if err == nil {
		r.Sources = in.sources
	}
	return r, err
}
