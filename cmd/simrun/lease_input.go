package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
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
	all     sizing.Durations // unless they are grouped
	groups  []sizing.Group
	sources []sizing.Source
	notes   []string
}

func (l *lease) read(files []string) (*leaseInput, error) {
	in := &leaseInput{}
	flag := "--dist"
	expr := l.dist
	if l.question.RenewEvery > 0 {
		if len(files) > 0 || expr != "" {
			in.notes = []string{
				"The task durations were not used, since a lease is renewed for as long as its holder runs.",
			}
		}
		files = l.stalls
		flag = "--stalls"
		expr = ""
		if len(files) == 0 {
			return in, nil
		}
		if len(files) == 1 && isDistribution(files[0]) {
			files, expr = nil, files[0]
		}
	}
	if expr == "" {
		return in, l.readFiles(in, files)
	}
	if len(files) > 0 || l.reading != (durations.Options{}) {
		return nil, fmt.Errorf(
			"%s stands in place of files, so it goes with neither a file nor the flags that read one",
			flag,
		)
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
	if _, err := os.Stat(s); err == nil {
		return false
	}
	_, err := text.ParseDuration(s)
	return err == nil || strings.HasSuffix(s, ")")
}

func (l *lease) readFiles(in *leaseInput, files []string) error {
	if len(files) == 0 {
		if f, ok := l.stdin.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
			return errors.New(
				"there are no durations to judge; name a file, pipe one in, or give --dist 'lognormal(4s, 1)'",
			)
		}
		files = []string{"-"}
	}
	data, err := durations.Read(files, l.stdin, l.reading)
	if err != nil {
		return err
	}
	for _, g := range data.Groups {
		if len(g.Exact)*len(data.Groups) > 1e6 {
			// Durations hold no pointers, so collecting often is cheap, and the heap need not double.
			debug.SetGCPercent(25)
		}
		in.all = sizing.Durations{Exact: g.Exact}
		for _, r := range g.Ranges {
			in.all.Ranges = append(in.all.Ranges, sizing.Range(r))
		}
		if l.reading.By != "" {
			in.groups = append(in.groups, sizing.Group{Name: g.Name, Durations: in.all})
		}
	}
	for _, f := range data.Files {
		source := sizing.Source{
			Name:     f.Name,
			Format:   f.Format,
			Selected: f.Selected,
			Unit:     f.Unit,
			Count:    f.Count,
			CutOff:   f.CutOff,
			Notes:    f.Notes,
		}
		for _, skip := range f.Skipped {
			source.Skipped = append(source.Skipped, sizing.Skip(skip))
		}
		in.sources = append(in.sources, source)
	}
	return nil
}

func (in *leaseInput) judge(q sizing.Question) (r *sizing.Result, err error) {
	if in.groups != nil {
		r, err = sizing.JudgeGroups(q, in.groups)
	} else {
		r, err = sizing.Judge(q, in.all)
	}
	if err == nil {
		r.Sources = in.sources
		r.Notes = append(in.notes, r.Notes...)
	}
	return r, err
}
