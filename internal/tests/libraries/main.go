// Command libraries searches released lock libraries, and compares each verdict with the one that the library's
// rows.tsv expects. scripts/test-libraries runs it, and libraries/README.md describes its input.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

type options struct {
	quick, update, table, benchmark, stage bool
	seeds, jobs, runs                      int
	only, kind                             string
}

func main() {
	var o options
	flag.BoolVar(&o.quick, "quick", false, "take only the quick rows, and stop each at its first failure")
	flag.StringVar(&o.only, "only", "", "take only the rows whose label, as in \"river v0.32.0 leader\", has this `text`")
	flag.StringVar(&o.kind, "kind", "", "take only the rows of this `kind`: bug, fixed or current (default: all, or bug for a benchmark)")
	flag.BoolVar(&o.update, "update", false, "rewrite the stories and results of the rows that pass, and the manual's table")
	flag.BoolVar(&o.table, "table", false, "rewrite the manual's table from the results, and search nothing")
	flag.BoolVar(&o.stage, "install", false, "install each row, print its folder, and search nothing")
	flag.BoolVar(&o.benchmark, "benchmark", false, "count the runs to the first failure of each bug, against random search")
	flag.IntVar(&o.seeds, "seeds", 20, "how many seeds the benchmark takes")
	flag.IntVar(&o.jobs, "jobs", 0, "how many runs to make at once (default: one for each processor)")
	flag.IntVar(&o.runs, "runs", 0, "the budget of each search, as for simrun (default: simrun's)")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: scripts/test-libraries [FLAG...] [NAME...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run works in the repository's root.
func run(ctx context.Context, o options, names []string) error {
	all, err := readRows(".")
	if err != nil {
		return err
	}
	if o.table {
		return writeTable(".", all)
	}
	rows, err := choose(all, o, names)
	if err != nil {
		return err
	}
	if o.stage {
		return printFolders(ctx, rows)
	}
	if o.benchmark {
		return benchmark(ctx, rows, o)
	}
	s, err := buildSimrun(ctx, o)
	if err != nil {
		return err
	}
	defer s.remove()
	err = checkAll(ctx, s, rows, o)
	if o.update {
		return errors.Join(err, writeTable(".", all))
	}
	return err
}

func choose(all []row, o options, names []string) ([]row, error) {
	if o.quick && o.update {
		return nil, errors.New("--update needs whole searches, so it cannot go with --quick")
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(r row) bool { return r.library == name }) {
			return nil, fmt.Errorf("there is no libraries/%s/rows.tsv", name)
		}
	}
	if o.benchmark {
		o.kind = cmp.Or(o.kind, bug)
	}
	rows := slices.DeleteFunc(slices.Clone(all), func(r row) bool {
		isNamed := len(names) == 0 || slices.Contains(names, r.library)
		isOfKind := o.kind == "" || r.kind == o.kind
		return !isNamed || !isOfKind || !r.isLabelled(o.only) || o.quick && !r.quick || o.benchmark && r.breaks == nil
	})
	if len(rows) == 0 {
		return nil, errors.New("no row is chosen")
	}
	return rows, nil
}

func printFolders(ctx context.Context, rows []row) error {
	for _, r := range rows {
		at, err := install(ctx, r)
		if err != nil {
			return err
		}
		fmt.Printf("%s\t%s\n", r, at.dir)
	}
	return nil
}
