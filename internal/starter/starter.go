// Package starter writes the first scenario of a repository.
package starter

import (
	_ "embed" // for the starter's text
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/scenarios"
)

//go:embed starter.yaml
var generic string

//go:embed program.yaml
var program string

// Program is a Go worker on Redis, with comments that lead to the usual changes.
func Program() []byte { return []byte(program) }

// schemaFile ends in .schema.json, by which a gate knows that it is no scenario.
const schemaFile = "scenario.schema.json"

// Generic is the safe design, with comments that lead to the usual changes.
func Generic() []byte { return []byte(generic) }

var plainName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,79}$`)

// Write puts a scenario in dir as NAME.yaml, and beside it the schema that its
// first line points editors to. It returns the scenario's path.
func Write(dir, name string, content []byte, replace bool) (string, error) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".yaml"), ".yml")
	if !plainName.MatchString(name) {
		return "", fmt.Errorf(
			"%q cannot name a scenario; use up to 80 letters, digits, dots, hyphens and underscores, or use --stdout to write elsewhere",
			name,
		)
	}
	path := filepath.Join(dir, name+".yaml")
	if _, err := os.Lstat(path); err == nil && !replace {
		return "", fmt.Errorf("%s exists already; give another name, or replace it with --force", path)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	if err := atomicfile.Write(filepath.Join(dir, schemaFile), scenarios.Schema()); err != nil {
		return "", err
	}
	return path, atomicfile.Write(path, append([]byte("# yaml-language-server: $schema=./"+schemaFile+"\n"), content...))
}
