package reports

import (
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
)

// replayCommands replay a failure: as it was found, and then as it was saved.
func (s Searched) replayCommands(f *sim.Failure) []string {
	var list []string
	switch {
	case s.Source == "":
	case s.Result.Search == sim.Scripted, s.isReplay() && f.Seed == "":
		list = append(list, s.scriptCommand())
	case f.Seed != "":
		list = append(list, "simrun replay "+shellPath(s.Source)+" --seed "+shellWord(f.Seed))
	}
	if file := s.Saved[f.Invariant]; file != "" && file != s.Source {
		list = append(list, "simrun replay "+shellPath(file))
	}
	for i := range list {
		if len(f.Story.Paths())+len(s.Result.Scenario.Paths()) > 0 {
			list[i] += " --allow-commands"
		}
	}
	return list
}

// scriptCommand replays the one run of a scenario with a script.
func (s Searched) scriptCommand() string {
	if s.Design != "" {
		return "simrun replay " + shellPath(s.Source) + " --scenario " + shellPath(s.Design)
	}
	return "simrun replay " + shellPath(s.Source)
}

// shellPath keeps a file's name from being read as a flag.
func shellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return shellWord(path)
}

// shellWord quotes s, and spells "##[" another way, since a CI log would act on it.
func shellWord(s string) string {
	word := text.ShellQuote(s)
	if strings.HasPrefix(word, "$") {
		return strings.ReplaceAll(word, "##[", `##\133`)
	}
	return strings.ReplaceAll(word, "##[", "##''[")
}
