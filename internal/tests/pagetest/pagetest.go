// Package pagetest reads reports back, and compares what they show with the history.
package pagetest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// Run is the data behind one timeline of a page. Steps has an entry for each event.
type Run struct {
	Focus int
	Parts bool
	Steps struct {
		Say, Resource, Owner, Believers, Version, Generation, Envelope, Refusal []string
		Zombie                                                                  []bool
	}
}

var packedRun = regexp.MustCompile(`data-run="([^"]*)"`)

// Runs unpacks the timelines of a page, in order.
func Runs(t testing.TB, page string) (runs []Run) {
	t.Helper()
	for _, match := range packedRun.FindAllStringSubmatch(page, -1) {
		packed, err := base64.URLEncoding.DecodeString(match[1])
		if err != nil {
			t.Fatal(err)
		}
		z, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		var run Run
		if err := json.NewDecoder(z).Decode(&run); err != nil {
			t.Fatal(err)
		}
		runs = append(runs, run)
	}
	return runs
}

// Page writes the page about some results.
func Page(t testing.TB, all ...reports.Searched) string {
	t.Helper()
	var page strings.Builder
	if err := reports.HTML(&page, all); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// Seen counts the steps that were compared, so that a test can tell that it met the hard cases.
type Seen struct{ Steps, Owned, TwoOwners, Zombies, Forgotten, Cells int }

// Compare checks every step of a run's page, and every row of its lanes in the terminal, against its history.
// It stops the test at the first difference.
func (seen *Seen) Compare(t testing.TB, r *sim.Replayed) {
	t.Helper()
	h := r.History
	steps := Runs(t, Page(t, reports.OneRun(r)))[0].Steps
	columns, rows := lanes(t, r)
	if len(steps.Owner) != len(h.Events) {
		t.Fatalf("the page has %d steps for %d events", len(steps.Owner), len(h.Events))
	}
	for i := range h.Events {
		truth := truthAfter(h, i)
		expect := func(what, got, want string) {
			t.Helper()
			if got != want {
				t.Fatalf("seed %s, event %d (%s): %s is %q, and the history says %q",
					r.Seed, i, steps.Say[i], what, got, want)
			}
		}
		expect("the owner", steps.Owner[i], truth.owners())
		expect("who believes", steps.Believers[i], truth.believers())
		expect("the version", steps.Version[i], truth.versions())
		if tokens := truth.liveTokens(); tokens != "" {
			expect("the generation", steps.Generation[i], tokens)
		}
		if steps.Zombie[i] != truth.hasZombie() {
			t.Fatalf("seed %s, event %d (%s): the page's zombie is %t", r.Seed, i, steps.Say[i], steps.Zombie[i])
		}
		for a, actor := range h.Setup.Actors {
			if at, drawn := columns[actor.Name]; drawn && actor.Role == history.Worker {
				expect("the lane of "+actor.Name, string(rows[i][at:at+3]), truth.cells(history.Actor(a)))
				seen.Cells++
			}
		}
		seen.count(truth)
	}
}

func (seen *Seen) count(truth truth) {
	seen.Steps++
	live := truth.liveHere()
	if len(live) > 0 {
		seen.Owned++
	}
	if len(live) > 1 {
		seen.TwoOwners++
	}
	if truth.hasZombie() {
		seen.Zombies++
	}
	if truth.event.Kind == history.Forgotten {
		seen.Forgotten++
	}
}

// lanes draws a run in the terminal, and returns the column at which each lane begins and a row for each event.
func lanes(t testing.TB, r *sim.Replayed) (columns map[string]int, rows [][]rune) {
	t.Helper()
	var text strings.Builder
	if err := reports.ReplayText(&text, r, reports.Style{Verbose: true, Lanes: true}); err != nil {
		t.Fatal(err)
	}
	// The title, the story and the lanes are a paragraph each.
	lines := strings.Split(strings.Split(text.String(), "\n\n")[2], "\n")
	columns = map[string]int{}
	for _, at := range regexp.MustCompile(`\S+`).FindAllStringIndex(lines[0], -1) {
		columns[lines[0][at[0]:at[1]]] = len([]rune(lines[0][:at[0]]))
	}
	for _, line := range lines[1:] {
		rows = append(rows, []rune(line+"   "))
	}
	return columns, rows
}
