package bubble

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/saved"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
	"github.com/fencesim/fencesim/sim/spec"
)

// save keeps each failure, and says where.
func (s *subject) save(r *Result) string {
	var paths []string
	for i, f := range r.Broken {
		if slices.ContainsFunc(
			r.Broken[:i],
			func(g sim.Failure) bool { return slices.Equal(g.Story.Script, f.Story.Script) },
		) {
			continue // one story broke both
		}
		var more []string
		if rerun := r.Reruns[i]; !rerun.Exact() && rerun.First != f.History {
			more = append(
				[]string{"Its seed " + rerun.String(), "This is the run as it was found:", ""},
				saved.Told(rerun.First, -1)...)
			more = append(more, "")
		}
		path, err := gotest.Save(s.t.Name(), &f, saved.MarshalBubble, more...)
		if err != nil {
			return gotest.Advice("It could not be saved", err.Error())
		}
		paths = append(paths, path)
	}
	return gotest.Advice("Saved, to run first from now on", paths...)
}

// replaySaved plays each saved failure against today's code. It returns the first that still breaks something, or nil.
func (s *subject) replaySaved() (report string, failing *sim.Replayed, err error) {
	paths, err := gotest.Saved(s.t.Name())
	if err != nil {
		return "", nil, err
	}
	plain := s.info
	defer func() { s.info = plain }()
	for _, path := range paths {
		failure, steps, err := saved.LoadBubble(path)
		path = text.Terminal(filepath.ToSlash(path))
		if err != nil {
			return report, nil, fmt.Errorf("%s: %w\nRepair the file, or delete it", path, err)
		}
		s.info.Script = steps
		s.info.Scenario.Script = story.Script[spec.Step](steps)
		s.info.Scenario.Failure = failure
		s.info.Checked = append(slices.Clone(plain.Checked), failure.Invariant)
		r, err := s.replay("")
		switch {
		case err != nil:
			return report, nil, err
		case r.Verdict == sim.Broken:
			report += "\n" + path + " still fails\n" + gotest.ReplayReport(r) +
				gotest.Advice("Replay it", gotest.Command(s.t.Name(), ""))
			failing = cmp.Or(failing, r)
		case r.Answer == sim.NoLongerApplies:
			report += fmt.Sprintf("\n%s no longer applies, and can be deleted: %s", path, strings.Join(r.Reasons, "; "))
		default:
			report += "\n" + path + " now passes."
		}
		if s.hang != nil {
			break
		}
	}
	return report, failing, nil
}
