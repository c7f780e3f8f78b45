package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
)

// progress keeps one line of a terminal up to date while a search runs.
type progress struct {
	to io.Writer
	// width is 0 where there is no terminal, and nothing is written.
	width int
	label string
	start time.Time
	limit time.Duration
	drawn bool
}

func newProgress(to io.Writer, name string, i, of int, limit time.Duration) *progress {
	p := &progress{to: to, label: text.Shorten(text.Terminal(name), 30), start: time.Now(), limit: limit}
	p.width, _ = terminalWidth(to)
	if of > 1 {
		p.label = fmt.Sprintf("%d/%d %s", i+1, of, p.label)
	}
	return p
}

func (p *progress) update(now sim.Progress) {
	// A quick search would only flicker.
	if elapsed := time.Since(p.start); p.width > 0 && elapsed > 300*time.Millisecond {
		p.drawn = true
		fmt.Fprint(p.to, "\r"+text.Shorten(p.line(now, elapsed), max(p.width-1, 10))+"\x1b[K")
	}
}

func (p *progress) line(now sim.Progress, elapsed time.Duration) string {
	parts := []string{p.label}
	share := 0.0
	if now.Budget > 0 {
		share = float64(now.Runs) / float64(now.Budget)
	}
	if p.limit > 0 {
		share = max(share, float64(elapsed)/float64(p.limit))
	}
	if share > 0 {
		const cells = 20
		full := int(min(share, 1) * cells)
		parts = append(parts, "["+strings.Repeat("=", full)+strings.Repeat(" ", cells-full)+"]")
	}
	if now.States > 0 {
		parts = append(parts, text.Count(now.States, "state"))
	} else {
		parts = append(parts, text.Count(now.Runs, "run"))
	}
	if now.Broken > 0 {
		parts = append(parts, fmt.Sprintf("%d broken", now.Broken))
	}
	return strings.Join(append(parts, text.Duration(elapsed.Round(time.Second))), "  ")
}

func (p *progress) clear() {
	if p.drawn {
		fmt.Fprint(p.to, "\r\x1b[K")
	}
}
