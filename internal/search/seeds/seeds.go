// Package seeds reads and writes the name of a seeded run.
package seeds

import (
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/scheduler"
)

const mixed = "mixed"

var strategies = map[string]scheduler.Strategy{
	mixed:    scheduler.Mixed,
	"random": scheduler.Random,
	"swarm":  scheduler.Swarm,
	"pct":    scheduler.PCT,
}

// Drives reports whether a seed drives the named search.
func Drives(search string) bool {
	_, ok := strategies[search]
	return ok
}

// Seed names one run. Its text carries the search, so that it replays on its own.
type Seed struct {
	Search string
	Number uint64
}

// Parse reads a number, or hashes any other text. The seed belongs to the given
// search unless it names its own.
func Parse(text, search string) Seed {
	if prefix, rest, ok := strings.Cut(text, ":"); ok {
		if n, err := strconv.ParseUint(rest, 10, 64); Drives(prefix) && err == nil {
			return Seed{prefix, n}
		}
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return Seed{search, n}
	}
	h := fnv.New64a()
	h.Write([]byte(text))
	return Seed{search, h.Sum64()}
}

func (s Seed) String() string {
	if s.Search == mixed {
		return strconv.FormatUint(s.Number, 10)
	}
	return s.Search + ":" + strconv.FormatUint(s.Number, 10)
}

// Run is the seed of a search's run i. The first is the search's own seed.
func (s Seed) Run(i int64) Seed {
	if i > 0 {
		s.Number = scheduler.Mix(s.Number, uint64(i))
	}
	return s
}

// Reset prepares a source for the seed's run.
func (s Seed) Reset(source *scheduler.Seeded) { source.Reset(s.Number, strategies[s.Search]) }
