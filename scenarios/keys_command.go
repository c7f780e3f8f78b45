package scenarios

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/sim/spec"
)

var worker = section(commandKeys(whole[spec.Command], "A program of your own that runs the tasks")...)

// commandKeys are those of a section that can name a command.
func commandKeys[T any](at func(*T) *spec.Command, what string) []field[T] {
	return []field[T]{
		key("command", at, commandLine,
			what+", such as `[python3, agent.py]`. It is run only with `--allow-commands`."),
		key("dir", func(x *T) *string { return &at(x).Dir }, folder,
			"Where the command runs, from the scenario file's folder, which is the default."),
		key("command_timeout", func(x *T) *time.Duration { return &at(x).Timeout }, duration,
			"How long the command may take over one answer, in real time. 0 is 10s."),
	}
}

// commandLine is a list of words, or one line of plain words.
var commandLine = codec[spec.Command]{
	schema: &schema{Type: types{"array", "string"}, Items: label.schema, word: "list of text"},
	read: func(r *reader, n *node, path string, into *spec.Command) (err error) {
		into.Dir = filepath.Clean(r.dir)
		switch {
		case n.Kind == yamltree.List:
			err = list(label).read(r, n, path, &into.Args)
		case strings.ContainsAny(n.Text, "\"'\\|&;<>$`*"):
			return yamltree.Errorf(
				n.Pos,
				"no shell reads %s; write its words as a list, such as [python3, \"my agent.py\"]",
				path,
			)
		default:
			into.Args = strings.Fields(n.Text)
		}
		if err == nil && len(into.Args) == 0 {
			return wrongType(n, path, "a program and its arguments, such as [python3, agent.py]")
		}
		return err
	},
	write: func(w *writer, have, want *spec.Command) *node {
		if len(want.Args) == 0 {
			return nil
		}
		return list(label).write(w, &have.Args, &want.Args)
	},
}

var (
	folder   = relativePath("the path of a folder")
	filePath = relativePath("the path of a file")
)

// relativePath is read from the scenario file's folder, and written as it stands.
func relativePath(wanted string) codec[string] {
	return scalar(schema{Type: types{"string"}, word: "text"}, wanted,
		func(r *reader, s string) (string, error) {
			s = filepath.FromSlash(s)
			if s == "" || filepath.IsAbs(s) {
				return s, nil
			}
			return filepath.Join(r.dir, s), nil
		},
		func(dir string) *node { return quoted(filepath.ToSlash(dir)) })
}
