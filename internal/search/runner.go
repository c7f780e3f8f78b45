package search

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/search/aim"
	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/results"
)

// runner is a subject's Runner under the job's watchdog. It belongs to the goroutine that made it.
type runner struct {
	Runner
	info      *Info
	inexact   bool
	watch     *watchdog.Watch
	goroutine string
}

func (j *job) newRunner(ctx context.Context, subject Subject) *runner {
	r := &runner{Runner: subject.NewRunner(ctx), info: subject.Info(), watch: j.Watch}
	_, r.inexact = subject.(Inexact)
	if r.watch != nil {
		r.goroutine = watchdog.GoroutineID()
	}
	return r
}

func (r *runner) run(c Choices, detail Detail) (run Run) {
	if r.watch == nil {
		return r.Run(c, detail)
	}
	r.watch.Do(watchdog.Job{Goroutine: r.goroutine, Seed: c.Seed}, func() { run = r.Run(c, detail) })
	return run
}

// record makes a run, and writes its choices down as a story.
func (r *runner) record(c Choices) (Run, []story.Step) {
	recorder := &story.Recorder{Source: c.Source, Actors: r.info.Actors}
	c.Source = recorder
	return r.run(c, 0), recorder.Steps
}

// storyChoices drives a run by a story.
func storyChoices(info *Info, steps []story.Step, random uint64) Choices {
	player := story.NewPlayer(steps, info.Actors)
	return Choices{Source: player, Armed: player.Armed(), Player: player, Random: random}
}

// Drive makes one run under a source of the caller's, and returns its story.
func Drive(ctx context.Context, subject Subject, source scheduler.Source, o Options) []story.Step {
	j := &job{Options: o}
	_, steps := j.newRunner(ctx, subject).record(Choices{Source: source, Armed: subject.Info().Armed})
	return steps
}

// RunOf makes the run of a seed that a search has printed, once.
func RunOf(ctx context.Context, subject Subject, seed string) Run {
	j := &job{subject: subject, info: subject.Info()}
	how, err := j.recipeOfPrinted(seed)
	if err != nil {
		return Run{Err: err}
	}
	return j.newRunner(ctx, how.subject).run(how.choices(), Traced)
}

// recipe makes one run, any number of times.
type recipe struct {
	// subject is the job's, or a smaller one for an aimed run.
	subject Subject
	// seed is empty for a script.
	seed    string
	choices func() Choices
}

// recipeOf reads any seed that a search prints.
func (j *job) recipeOf(text string) (recipe, error) {
	if path, ok := parsePath(text); ok {
		return j.recipeOfPath(text, path)
	}
	if seed, ok := aim.Parse(text); ok {
		subject, err := j.scaled(seed.Size)
		return recipe{subject, text, func() Choices { return j.aimedChoices(newAimedSource(subject), seed) }}, err
	}
	if strings.HasPrefix(text, "aimed:") {
		return recipe{}, fmt.Errorf("seed %q is damaged; copy the whole of it, as the search printed it", text)
	}
	search := j.Search
	if search == results.Exhaustive {
		search = results.Mixed // an exhaustive search falls back on such seeds for a witness
	}
	seed := seeds.Parse(text, string(search))
	return recipe{j.subject, seed.String(), func() Choices { return j.seededChoices(j.subject.NewSeeded(), seed) }}, nil
}

// recipeOfPrinted is recipeOf for a seed that this search has printed, in which a bare number means a mixed search.
func (j *job) recipeOfPrinted(text string) (recipe, error) {
	mixed := *j
	mixed.Search = results.Mixed
	return mixed.recipeOf(text)
}

// randomOf is the [Choices.Random] of the run that a seed names.
func randomOf(text string) uint64 {
	if seed, ok := aim.Parse(text); ok {
		return seed.Number
	}
	return seeds.Parse(text, string(results.Mixed)).Number
}

// pathPrefix starts the seed of a run that an exhaustive search found.
const pathPrefix = "path:"

func pathSeed(path []int32) string {
	parts := make([]string, len(path))
	for i, decision := range path {
		parts[i] = strconv.Itoa(int(decision))
	}
	return pathPrefix + strings.Join(parts, ".")
}

func parsePath(text string) (path []int32, ok bool) {
	rest, ok := strings.CutPrefix(text, pathPrefix)
	if !ok {
		return nil, false
	}
	for part := range strings.SplitSeq(rest, ".") {
		decision, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return nil, false
		}
		path = append(path, int32(decision))
	}
	return path, true
}
