package scenarios

import (
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

var (
	awkward = []string{
		"",
		"no",
		"null",
		"~",
		"1",
		"1e3",
		"0x1F",
		"a: b",
		"a #b",
		"- a",
		"[a]",
		"a, b",
		"*a",
		"&a",
		"!a",
		" a",
		"a ",
		"a\nb",
		"'a'",
		`"a"`,
		"<<",
		"a\\",
		"---",
		"-a",
		"é\u2028",
	}
	anyText = rapid.OneOf(rapid.SampledFrom(awkward), rapid.StringMatching(`[a-z0-9 ',()/.-]{1,8}`), rapid.String())
	anyTime = rapid.Custom(func(t *rapid.T) time.Duration { return time.Duration(rapid.Int64Min(0).Draw(t, "ns")) })
)

// scramble changes some of the fields under v. It works by reflection, so that a
// field that has no key fails the round trip.
func scramble(t *rapid.T, v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *time.Duration:
		*p = anyTime.Draw(t, "duration")
		return
	case *dist.Dist:
		d := anyTime.Draw(t, "scale")
		*p = rapid.SampledFrom([]dist.Dist{dist.Constant(d), dist.Uniform(d/2, d), dist.Exponential(d), dist.Lognormal(d, 0.7)}).
			Draw(t, "dist")
		return
	case *history.Site:
		*p = history.Site(rapid.IntRange(1, int(history.UserRequest)).Draw(t, "site"))
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, f := range v.Fields() {
			if f.Kind() == reflect.Struct || rapid.Bool().Draw(t, "change") {
				scramble(t, f)
			}
		}
		if f, ok := v.Addr().Interface().(*spec.Fault); ok {
			f.Name = history.Fault(rapid.IntRange(1, int(history.Stall)).Draw(t, "fault"))
		}
		if c, ok := v.Addr().Interface().(*spec.Command); ok && (c.Dir != "" || len(c.Args) > 0) {
			c.Dir = filepath.Join(".", c.Dir) // as the loader leaves it
		}
		if s, ok := v.Addr().Interface().(*spec.Scenario); ok && s.Version != 0 {
			s.Version = 2
		}
		if r, ok := v.Addr().Interface().(*spec.Resource); ok && r.Text != "" {
			r.Value = 0
		}
		if e, ok := v.Addr().Interface().(*spec.Expect); ok {
			normalizePlaces(e)
		}
		normalizePrograms(v.Addr().Interface())
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		scramble(t, value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(anyText.Draw(t, "key")).Convert(v.Type().Key()), value)
	case reflect.Slice:
		n := rapid.IntRange(0, 3).Draw(t, "length")
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			scramble(t, v.Index(i))
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		scramble(t, v.Elem())
	case reflect.String:
		if values := v.MethodByName("Values"); values.IsValid() {
			all := values.Call(nil)[0]
			v.Set(all.Index(rapid.IntRange(0, all.Len()-1).Draw(t, "choice")))
		} else {
			v.SetString(anyText.Draw(t, "text"))
		}
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "flag"))
	case reflect.Float64:
		v.SetFloat(rapid.Float64Range(0, 1).Draw(t, "chance"))
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(rapid.Int32().Draw(t, "number")))
	case reflect.Uint8, reflect.Uint64:
		v.SetUint(rapid.Uint64Range(0, 1<<49).Draw(t, "counter"))
	default:
		t.Fatalf("cannot scramble a %s", v.Type())
	}
}

// normalizePlaces lists once each invariant that has places, as a file must.
func normalizePlaces(e *spec.Expect) {
	for name, places := range e.Where {
		if name == "" || len(places) == 0 {
			e.Where = nil
			return
		}
		e.Breaks = append(slices.DeleteFunc(e.Breaks, func(n invariants.Name) bool { return n == name || n == "" }), name)
	}
}

// normalizePrograms leaves the parts of a scenario of programs as the loader would.
func normalizePrograms(part any) {
	clean := func(path *string) {
		if *path != "" {
			*path = filepath.Join(".", *path)
		}
	}
	switch p := part.(type) {
	case *spec.Scenario:
		for i := range p.Servers {
			p.Servers[i].Name = "server-" + strconv.Itoa(i)
		}
	case *spec.Program:
		if len(p.Command) > 0 {
			p.Dir = filepath.Join(".", p.Dir)
		}
	case *spec.Executable:
		if p.Dir != "" || p.Go != "" {
			p.Dir = filepath.Join(".", p.Dir)
		}
	case *spec.Server:
		clean(&p.Setup)
	case *spec.Route:
		for i := range p.Replies {
			clean(&p.Replies[i])
		}
	}
}

// The scenarios need not be valid, so this goes around validation.
func TestEveryFieldSurvivesARoundTrip(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		want := spec.Default(spec.Leased, spec.Colocated)
		scramble(t, reflect.ValueOf(&want).Elem())
		data := yamltree.Write(tree(want, false))
		root, err := yamltree.Read(data)
		if err != nil {
			t.Fatalf("%v\n%s", err, data)
		}
		got := spec.Default(spec.Leased, spec.Colocated)
		got.Name = ""
		if err := readVersion(root, &got); err != nil {
			t.Fatalf("%v\n%s", err, data)
		}
		if err := document.read(&reader{scenario: &got, places: map[string]yamltree.Pos{}}, root, "", &got); err != nil {
			t.Fatalf("%v\n%s", err, data)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" || (want.Script == nil) != (got.Script == nil) {
			t.Fatalf("%s\n%s", diff, data)
		}
	})
}

func TestMarshalLeavesOutDefaults(t *testing.T) {
	s := spec.Default(spec.Lock, spec.Remote)
	s.Targets[0] = s.Targets[0].Checking(spec.CheckHighestToken)
	s.Script = []spec.Step{"hold A before-commit until B is done"}
	got, err := Marshal(s)
	want := `version: 1
name: scenario
contract: lock
target:
  placement: remote
  checks: [highest-token]
script:
  - hold A before-commit until B is done
`
	if err != nil || string(got) != want {
		t.Errorf("got %v\n%s", err, got)
	}
	s.Workers = 0
	if _, err := Marshal(s); err == nil || !strings.Contains(err.Error(), "workers") {
		t.Errorf("an invalid scenario gave %v", err)
	}
}

func TestBuiltinsLoadAndSurviveARoundTrip(t *testing.T) {
	for _, name := range Builtins() {
		want, err := Builtin(name)
		if err != nil {
			t.Error(err)
			continue
		}
		if want.Name != name || want.About == "" {
			t.Errorf("%s is named %q and is about %q", name, want.Name, want.About)
		}
		data, err := Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Parse("other.yaml", data)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}
