package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Commands is a scenario's commands, for the length of one run. It panics to end
// the run early.
type Commands interface {
	// Work runs one task.
	Work(*Coroutine) history.Outcome
	Target(index int, coordinator fence.Coordinator) fence.Target
	// End returns an error if a command failed, so that the run shows nothing.
	End() error
}

// Host starts the commands of a run, whose true time is now.
type Host func(plan *Plan, now func() time.Duration) Commands

// Raised is a panic that is already a whole sentence: an exception in a command.
type Raised string

// useCommands puts a scenario's commands in the place of the built-in parts. With no
// Host it refuses them, so that no caller can take the built-in parts' verdict for theirs.
func (p *Parts) useCommands(s *spec.Scenario) error {
	commands := s.Commands()
	if len(commands) == 0 {
		p.Host = nil
		return nil
	}
	key := "worker.command"
	worker := len(s.Worker.Args) > 0
	target := slices.IndexFunc(s.Targets, func(t spec.Target) bool { return len(t.Command.Args) > 0 })
	if !worker {
		key = "target.command"
		if len(s.Targets) > 1 {
			key = fmt.Sprintf("targets[%d].command", target)
		}
	}
	switch {
	case p.Host == nil:
		var lines []string
		for _, c := range commands {
			lines = append(lines, fmt.Sprintf("%q", text.Shorten(strings.Join(c.Args, " "), 200)))
		}
		return &spec.Error{
			Key:   key,
			Cause: "this scenario would run " + strings.Join(lines, " and ") + "; if you trust it, pass --allow-commands",
		}
	case worker && p.Worker != nil, target >= 0 && p.Target != nil:
		return &spec.Error{Key: key, Cause: "the test supplies this part in Go as well; keep one of them"}
	}
	if worker {
		p.Worker = func(t *Coroutine) history.Outcome { return t.w.commands.Work(t) }
	}
	if target >= 0 {
		p.Target = func(_ int, builtin fence.Target, _ fence.Coordinator) fence.Target { return builtin }
	}
	return nil
}

func (w *World) startCommands() {
	if w.plan.parts.Host == nil {
		return
	}
	w.commands = w.plan.parts.Host(w.plan, w.Now)
	for t := range w.plan.targets {
		if len(w.plan.targets[t].Command.Args) > 0 {
			w.targets[t][0] = w.commands.Target(t, w.coordinator)
		}
	}
}

func (w *World) stopCommands() error {
	commands := w.commands
	w.commands = nil
	if commands == nil {
		return nil
	}
	return commands.End()
}
