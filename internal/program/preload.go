package program

import "slices"

// libraries has, by a program's name, what its processes have loaded and could have been given ready.
type libraries map[string][]string

func (l libraries) add(program string, loaded []string) {
	if l != nil && len(loaded) > 0 {
		l[program] = append(l[program], loaded...)
	}
}

// preload has each later process start with these libraries loaded.
func (p *plan) preload(l libraries) {
	p.preloaded = l
	for i := range p.processes {
		process := &p.processes[i]
		process.spec.Preload = withoutRepeats(l[process.program.Name])
	}
}

func withoutRepeats(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		isRepeat := seen[name]
		seen[name] = true
		return isRepeat
	})
}

// learnLibraries makes a run with no fault to see what the programs load, and another with that loaded beforehand. It
// keeps to the second way only if the two runs are the same.
func (s *Subject) learnLibraries() error {
	if !slices.ContainsFunc(s.processes, func(p processPlan) bool { return p.spec.Command.Launcher != nil }) {
		return nil
	}
	loaded := libraries{}
	first, err := s.play(s.ctx, quietChoices(newCounter(), 0), func(r *run) {
		r.loaded = loaded
		r.fresh = true
	})
	if err != nil || first.err != nil || len(loaded) == 0 {
		return err // calibration comes upon the run's own error again, and explains it
	}
	s.preload(loaded)
	second, err := s.play(s.ctx, quietChoices(newCounter(), 0), func(*run) {})
	if err == nil && (second.err != nil || second.result().Digest != first.result().Digest) {
		s.host.Status("the programs act differently if their libraries are loaded ahead of time, so each run loads them")
		s.preload(libraries{})
	}
	return err
}
