package spec

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Command is a program that stands in for a worker or a target, and speaks the
// protocol of docs/any-language.md. The zero Command keeps the built-in part.
type Command struct {
	// Args is the program and its arguments. No shell reads them.
	Args []string
	// Dir is where it runs. Empty means the working directory.
	Dir string `json:"-"`
	// Timeout is how long it may take over one answer, by the wall clock. Zero means 10 s.
	Timeout time.Duration `json:"-"`
}

// Commands lists the commands that the scenario names: the worker's, and then the targets'.
func (s *Scenario) Commands() []*Command {
	all := []*Command{&s.Worker}
	for i := range s.Targets {
		all = append(all, &s.Targets[i].Command)
	}
	return slices.DeleteFunc(all, func(c *Command) bool { return len(c.Args) == 0 })
}

func (v *validation) commands() {
	check := func(key string, c Command) {
		if len(c.Args) == 0 {
			v.require(
				c.Dir == "" && c.Timeout == 0,
				key,
				"dir and command_timeout describe a command; add one, or remove them",
			)
			return
		}
		v.require(
			c.Args[0] != "" && !strings.ContainsRune(strings.Join(c.Args, "")+c.Dir, 0),
			key+".command",
			"a command is a program and its arguments, such as [python3, agent.py]",
		)
		v.require(c.Timeout >= 0, key+".command_timeout", "it cannot be negative")
	}
	check("worker", v.Worker)
	for i, t := range v.Targets {
		if len(v.Targets) == 1 {
			check("target", t.Command)
		} else {
			check(fmt.Sprintf("targets[%d]", i), t.Command)
		}
	}
}
