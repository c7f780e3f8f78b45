package recorded

import (
	"cmp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// system is what the headers say, between them, of the system that was recorded.
type system struct {
	placement   string
	replicated  bool
	retryBudget int
	maxHold     time.Duration
	checked     []invariants.Name
	// records has the kinds that the logs would show if they had happened.
	records   map[history.Kind]bool
	resources map[string]histfile.Resource
	// aliases gives the real name for each other name.
	aliases map[string]string
	// foldedAliases does the same for names after [fold].
	foldedAliases map[string]string
}

func describe(files []*histfile.File) (system, error) {
	s := system{
		records:       map[history.Kind]bool{},
		resources:     map[string]histfile.Resource{},
		aliases:       map[string]string{},
		foldedAliases: map[string]string{},
	}
	for _, f := range files {
		h := &f.Header
		for _, setting := range []struct {
			key    string
			agrees bool
		}{
			{"placement", agree(&s.placement, h.Placement)},
			{"retry_budget", agree(&s.retryBudget, h.RetryBudget)},
			{"max_hold", agree(&s.maxHold, time.Duration(h.MaxHold))},
		} {
			if !setting.agrees {
				return s, f.Start.Errorf(
					"an earlier header gives another %q; the files of one history describe one system",
					setting.key,
				)
			}
		}
		s.replicated = s.replicated || h.Replicated
		s.checked = append(s.checked, h.Checked...)
		for _, kind := range h.Records {
			s.records[kind] = true
		}
		for _, r := range h.Resources {
			if err := s.add(f.Start, r); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

func (s *system) add(place histfile.Place, r histfile.Resource) error {
	same := func(a, b *int64) bool { return a == b || a != nil && b != nil && *a == *b }
	if old, ok := s.resources[r.Name]; ok && (!same(old.Min, r.Min) || !same(old.Max, r.Max)) {
		return place.Errorf("resource %q is described twice, with different bounds; keep one", r.Name)
	}
	s.resources[r.Name] = r
	for _, name := range append(slices.Clone(r.Aliases), r.Name) {
		if real, ok := s.aliases[name]; ok && real != r.Name {
			return place.Errorf("%q names both %q and %q; a name belongs to one resource", name, real, r.Name)
		}
		s.aliases[name] = r.Name
		s.foldedAliases[fold(name)] = fold(r.Name)
	}
	return nil
}

// resourceOf is the real name of the resource that a line names, or is empty.
func (s *system) resourceOf(l *histfile.Line) string {
	name := cmp.Or(l.Resource, l.Key)
	return cmp.Or(s.aliases[name], name)
}

// agree takes a setting that a header gives, unless another has given it differently.
func agree[T comparable](have *T, given T) bool {
	var unset T
	if *have == unset {
		*have = given
	}
	return given == unset || given == *have
}
