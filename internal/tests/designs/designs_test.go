package designs

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// notDrawn lists the fields that are no part of a design, or that need a program of the user's.
var notDrawn = []string{
	".Name", ".About", ".Script", ".Expect", ".Failure", ".Resources.Name", ".Resources.Aliases",
	".Worker.", ".Targets.Command", ".Faults.Calls", ".Duration",
}

func TestEveryKeyIsDrawn(t *testing.T) {
	values := map[string][]any{}
	for seed := range uint64(2000) {
		for _, s := range []spec.Scenario{Any(seed), OfVersion2(seed)} {
			if err := systems.Validate(&s); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			collect(values, "", reflect.ValueOf(s))
		}
	}
	if len(values) < reflect.TypeFor[spec.Scenario]().NumField() {
		t.Fatalf("only %d fields were seen", len(values))
	}
	for field, seen := range values {
		exempt := slices.ContainsFunc(notDrawn, func(prefix string) bool { return strings.HasPrefix(field, prefix) })
		if len(seen) < 2 && !exempt && field != ".Faults.Budget" {
			t.Errorf("Scenario%s is always %v; add an edit for it to edits.go", field, seen[0])
		}
	}
}

// collect keeps up to two different values of every field.
func collect(values map[string][]any, field string, v reflect.Value) {
	switch {
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[dist.Dist]():
		for i := range v.NumField() {
			if member := v.Type().Field(i); member.IsExported() {
				collect(values, field+"."+member.Name, v.Field(i))
			}
		}
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		for i := range v.Len() {
			collect(values, field, v.Index(i))
		}
	case len(values[field]) == 0, len(values[field]) == 1 && !reflect.DeepEqual(values[field][0], v.Interface()):
		values[field] = append(values[field], v.Interface())
	}
}

func TestASeedGivesOneDesign(t *testing.T) {
	for _, draw := range []func(uint64) spec.Scenario{Safe, Any, Small} {
		first := File(draw(7))
		if again := File(draw(7)); again != first || File(draw(8)) == first {
			t.Errorf("seed 7 gave\n%s\nand then\n%s\nand seed 8\n%s", first, again, File(draw(8)))
		}
	}
}
