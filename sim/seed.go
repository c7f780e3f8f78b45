package sim

import (
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
)

// seed names one run of a scenario.
type seed struct{ seeds.Seed }

func parseSeed(text string, search Search) seed { return seed{seeds.Parse(text, string(search))} }

// run is the seed of a search's run i.
func (s seed) run(i int64) seed { return seed{s.Run(i)} }

// play makes the seed's run.
func (s seed) play(w *model.World, source *scheduler.Seeded, trace bool) model.Run {
	s.Reset(source)
	return w.Play(source, source.Armed(), trace)
}

// steps writes the seed's run down as a story.
func (s seed) steps(plan *model.Plan) []story.Step {
	source := plan.NewSeeded()
	s.Reset(source)
	recorder := &story.Recorder{Source: source, Actors: plan.Setup.Actors}
	model.New(plan, nil).Play(recorder, source.Armed(), false)
	return recorder.Steps
}

// pathPrefix starts the seed of a run that an exhaustive search found.
const pathPrefix = "path:"

func pathSeed(path []int32) string {
	parts := make([]string, len(path))
	for i, d := range path {
		parts[i] = strconv.Itoa(int(d))
	}
	return pathPrefix + strings.Join(parts, ".")
}

func parsePath(text string) (path []int32, ok bool) {
	rest, ok := strings.CutPrefix(text, pathPrefix)
	for part := range strings.SplitSeq(rest, ".") {
		d, err := strconv.ParseUint(part, 10, 31)
		ok, path = ok && err == nil, append(path, int32(d))
	}
	return path, ok
}
