package sim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// Replay plays one run in full: the scenario's script if it has one, and
// otherwise the run of o.Seed. Of the other options it uses only Search, Parts,
// Patience and AllowCommands.
func Replay(s spec.Scenario, o Options) (*Replayed, error) {
	if o.needsProcesses(&s) {
		return withProcesses(context.Background(), s, o, func(_ context.Context, s spec.Scenario, o Options) (*Replayed, error) { return Replay(s, o) })
	}
	if o.unwatched() {
		return watched(context.Background(), o, func(_ context.Context, o Options) (*Replayed, error) { return Replay(s, o) })
	}
	j, err := prepare(s, Options{Seed: o.Seed, Search: o.Search, Parts: o.Parts})
	if err != nil {
		return nil, err
	}
	told, err := j.replay()
	if err != nil {
		return nil, err
	}
	return &told.Replayed, nil
}

// telling is a replay, with the counts that a search of one run reports.
type telling struct {
	Replayed
	events   int64
	coverage stats.Coverage
	metrics  []stats.Slice
}

func (j *job) replay() (*telling, error) {
	t := &telling{Replayed: Replayed{Scenario: j.plan.Scenario, Checked: j.plan.Checked()}}
	tell, err := j.teller(t)
	if err != nil {
		return nil, err
	}
	collector := stats.NewCollector(&j.plan.Setup)
	run, unplayed := tell(model.New(j.plan, collector))
	if run.Err != nil && t.Seed != "" {
		return nil, fmt.Errorf("in the run of seed %s, %w", t.Seed, run.Err)
	} else if run.Err != nil {
		return nil, fmt.Errorf("in the run of the script, %w", run.Err)
	}
	if j.Parts.any() {
		again := func() *history.History {
			run, _ := tell(model.New(j.plan, nil))
			return run.History
		}
		if again().Digest() != run.Digest {
			return nil, diverged(cmp.Or(t.Seed, "the script"), again)
		}
	}
	t.History, t.Digest, t.Broken, t.events = run.History, run.Digest, run.Broken, run.Events
	t.coverage, t.metrics = collector.Take()
	t.Checked = withGuarded(t.Checked, t.coverage)
	if run.Ending != model.Settled {
		t.Reasons = append(t.Reasons, "the run "+cutOff(j.plan, run.Ending))
	}
	t.conclude(j.plan.Script, unplayed)
	return t, nil
}

// teller picks what drives the run: a script, a path or a seed.
func (j *job) teller(t *telling) (func(*model.World) (model.Run, []story.Step), error) {
	tell := func(steps []story.Step) func(*model.World) (model.Run, []story.Step) {
		return func(w *model.World) (model.Run, []story.Step) {
			run, player := w.Tell(steps, true)
			if t.Seed != "" {
				return run, nil // a path has steps beyond its end, and they are not the user's
			}
			return run, player.Unplayed()
		}
	}
	if j.plan.Scenario.Script != nil {
		return tell(j.plan.Script), nil
	}
	if path, ok := parsePath(j.Seed); ok {
		bounds, obstacle := j.plan.Bounds()
		if bounds == nil {
			return nil, fmt.Errorf("seed %s is from an exhaustive search, which cannot cover %s", j.Seed, obstacle)
		}
		steps, _ := model.NewExplorer(j.plan, bounds, nil).Story(path)
		t.Seed = j.Seed
		return tell(steps), nil
	}
	from := parseSeed(j.Seed, j.Search)
	if from.Search == string(Exhaustive) {
		from.Search = string(Mixed) // an exhaustive search falls back on such seeds for a witness
	}
	t.Seed = from.String()
	return func(w *model.World) (model.Run, []story.Step) { return from.play(w, j.plan.NewSeeded(), true), nil }, nil
}

// conclude gives the verdict and, for a saved failure, the answer.
func (t *telling) conclude(script, unplayed []story.Step) {
	saved := t.Scenario.Failure
	stopper := stoppedBy(t.History)
	isFault := func(s story.Step) bool { return s.Verb.Fault() != 0 }
	// A repair may cut the story short, but only once the story has had its effect.
	cutShort := saved != nil && stopper != "" && (count(unplayed, isFault) < count(script, isFault) || count(script, isFault) == 0)
	if !cutShort {
		for _, s := range unplayed {
			t.Reasons = append(t.Reasons, fmt.Sprintf("the step %q never happened", s))
		}
		if t.coverage.Idle() {
			t.Reasons = append(t.Reasons, noCommit)
		}
	}
	if saved != nil && !slices.Contains(t.Checked, saved.Invariant) {
		t.Reasons = append(t.Reasons, fmt.Sprintf("%s is not among the invariants that are checked", saved.Invariant))
	}
	switch t.Verdict = Holds; {
	case len(t.Broken) > 0:
		t.Verdict = Broken
	case len(t.Reasons) > 0:
		t.Verdict = Inconclusive
	}
	switch {
	case saved == nil:
	case t.broke(saved.Invariant):
		t.Answer = StillFails
	case t.Verdict == Broken:
		t.Answer, t.StoppedBy = FailsDifferently, stopper
	case t.Verdict == Inconclusive:
		t.Answer = NoLongerApplies
	default:
		t.Answer, t.StoppedBy = NowPasses, cmp.Or(stopper, uneventful(t.History, saved.Invariant))
		for _, s := range unplayed {
			t.StoppedBy += fmt.Sprintf(" The step %q never happened.", s)
		}
	}
	if t.Verdict == Broken && (saved == nil || t.Answer == StillFails) {
		t.Reasons = nil
	}
}

func (r *Replayed) broke(name invariants.Name) bool {
	return slices.ContainsFunc(r.Broken, func(v invariants.Violation) bool { return v.Invariant == name })
}

func count(steps []story.Step, match func(story.Step) bool) (n int) {
	for _, s := range steps {
		if match(s) {
			n++
		}
	}
	return n
}

// stoppedBy tells the first thing in a history that kept a write from landing, or "".
func stoppedBy(h *history.History) string {
	for _, stops := range []func(history.Event) bool{
		func(e history.Event) bool { return e.Kind == history.Refused && e.Refusal.Stale() },
		func(e history.Event) bool { return e.Kind == history.Refused || e.Kind == history.Deduplicated },
		func(e history.Event) bool { return e.State == history.StaleOwner || e.State == history.Conflicted },
	} {
		if i := slices.IndexFunc(h.Events, stops); i >= 0 {
			return narrate.Sentence(h, i)
		}
	}
	return ""
}

// uneventful says why a story passed in which nothing was refused.
func uneventful(h *history.History, held invariants.Name) string {
	has := func(match func(history.Event) bool) bool { return slices.ContainsFunc(h.Events, match) }
	switch {
	case held == invariants.AtMostOnce:
		return "Every step happened, and each task took effect at most once."
	case has(func(e history.Event) bool { return e.Fault == history.Alias }) &&
		!has(func(e history.Event) bool { return e.Kind == history.Granted && int(e.Key) >= len(h.Setup.Resources) }):
		return "Both names were one key, so the workers took turns."
	case has(func(e history.Event) bool { return e.Kind == history.Granted && e.Until != fence.Forever }) &&
		!has(func(e history.Event) bool { return e.Kind == history.Reclaimed || e.Kind == history.Forgotten }):
		return "No lease was lost, so no write was late."
	}
	return "Every step happened, and nothing needed refusing."
}

// script is the search of a scenario that has a script: one run, told as written.
func (j *job) script() (*Result, error) {
	t, err := j.replay()
	if err != nil {
		return nil, err
	}
	r := j.newResult(Scripted)
	r.Budget, r.Runs, r.Events, r.Digest, r.Coverage, r.Metrics, r.Reasons = 1, 1, t.events, t.Digest, t.coverage, t.metrics, t.Reasons
	r.Faults = slices.Sorted(maps.Keys(t.coverage.Strikes))
	for _, v := range t.Broken {
		f := Failure{Invariant: v.Invariant, Seed: j.Seed, Digest: t.Digest, Count: 1}
		if saved := r.Scenario.Failure; saved != nil {
			f.Seed = cmp.Or(saved.Seed, f.Seed)
		}
		f.tell(r.Scenario, t.History, v)
		r.Broken = append(r.Broken, f)
	}
	return r, nil
}

// tell makes a scenario with a script, and its run, the story of a failure.
func (f *Failure) tell(s spec.Scenario, h *history.History, v invariants.Violation) {
	f.Story, f.History, f.Event, f.Why = s.Clone(), h, v.Event, v.Why
	f.Story.Failure, f.Story.Expect.Sees = &spec.Failure{Invariant: f.Invariant, Seed: f.Seed}, nil
	f.Steps = len(narrate.Story(h, v.Event))
}

// Retell puts the cast and the script of a saved failure on another design.
func Retell(saved, design spec.Scenario) spec.Scenario {
	s := design.Clone()
	s.Tasks, s.TasksAtOnce, s.Script, s.Failure, s.Expect.Sees = saved.Tasks, saved.TasksAtOnce, saved.Script, saved.Failure, nil
	if s.Contract == spec.Transactional && s.Transaction.MaxHold == 0 {
		s.Transaction.MaxHold = saved.Transaction.MaxHold // having no limit repairs nothing
	}
	// Shrinking renames workers, so the saved groups say who is in which.
	sameGroups := len(saved.Groups) == len(s.Groups)
	for i := range s.Groups {
		if sameGroups {
			s.Groups[i].Workers = slices.Clone(saved.Groups[i].Workers)
		}
	}
	return withWorkers(s, saved.Workers, func(i int) int { return i })
}
