package program

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/spec"
)

// With implements [search.Editable].
func (s *Subject) With(changed spec.Scenario) (search.Subject, error) {
	return s.host.newSubject(s.ctx, changed, func(made *Subject) error {
		made.preload(s.preloaded)
		return nil
	})
}

// CanBecome implements [search.Editable].
func (s *Subject) CanBecome(*spec.Scenario) bool { return true }

// Changes implements [search.Editable]. The code cannot be changed, so only servers' settings and values under env are.
func (s *Subject) Changes(from *spec.Scenario) (changes []search.Change) {
	var lossy []string
	for i := range from.Servers {
		if worstLoss(&from.Servers[i]) != spec.LosesNothing {
			lossy = append(lossy, from.Servers[i].Name)
		}
	}
	if lossy != nil {
		changes = append(changes, search.Change{
			Key:    "failover",
			Phrase: "set failover: durable for " + strings.Join(lossy, ", "),
			Apply:  makeDurable,
		})
	}
	for i, program := range from.Programs {
		for _, name := range slices.Sorted(maps.Keys(program.Env)) {
			value, ok := otherValue(program.Env[name])
			if !ok {
				continue
			}
			phrase := fmt.Sprintf("set %s=%s for %s", name, value, program.Name)
			apply := func(to *spec.Scenario) { to.Programs[i].Env[name] = value }
			changes = append(changes, search.Change{Key: phrase, Phrase: phrase, Apply: apply, Alone: true})
		}
	}
	return changes
}

func makeDurable(s *spec.Scenario) {
	for i := range s.Servers {
		if s.Servers[i].System == spec.RedisServer {
			s.Servers[i].Failover = spec.LosesNothing
		}
	}
}

var opposites = map[string]string{"true": "false", "false": "true", "on": "off", "off": "on", "yes": "no", "no": "yes"}

// otherValue is the opposite of a switch, or four times a length of time.
func otherValue(value string) (string, bool) {
	if length, err := time.ParseDuration(value); err == nil && length > 0 && length < 24*time.Hour {
		return text.Duration(4 * length), true
	}
	opposite, ok := opposites[value]
	return opposite, ok
}
