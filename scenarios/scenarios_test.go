package scenarios_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func ExampleParse() {
	_, err := scenarios.Parse("orders.yaml", []byte("version: 1\nlease:\n  tll: 30s\n"))
	fmt.Println(err)
	// Output: orders.yaml:3:3: unknown key "tll"; did you mean "ttl"?
}

func mustParse(t *testing.T, source string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("s.yaml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestKeysAndTheirDefaults(t *testing.T) {
	rate := 0.5
	for source, change := range map[string]func(*spec.Scenario){
		"":                               func(*spec.Scenario) {},
		"lease:\n  # ttl: 1s":            func(*spec.Scenario) {},
		"name: 007\nexpect: {seed: 1e5}": func(s *spec.Scenario) { s.Name, s.Expect.Seed = "007", "1e5" },
		"workers: 010":                   func(s *spec.Scenario) { s.Workers = 10 },
		"script: []":                     func(s *spec.Scenario) { s.Script = []spec.Step{} },
		"faults: none":                   func(s *spec.Scenario) { s.AllFaults = false },
		"faults: []":                     func(s *spec.Scenario) { s.AllFaults = false },
		"faults: [all, {delay: {rate: 0.5}}, {name: crash, at: [after-read]}, stall]": func(s *spec.Scenario) {
			s.Faults = []spec.Fault{{Name: history.Delay, Rate: &rate}, {Name: history.Crash, At: []history.Site{history.AfterRead}}, {Name: history.Stall}}
		},
		"resources: [a, {name: b, value: -4}, {name: c, value: '4', operations: [set 5]}]": func(s *spec.Scenario) {
			s.Resources = []spec.Resource{{Name: "a"}, {Name: "b", Value: -4}, {Name: "c", Text: "4", Operations: []spec.Operation{"set 5"}}}
		},
		"target: {placement: remote}\ncontract: lock": func(s *spec.Scenario) {
			s.Contract, s.Targets[0] = spec.Lock, spec.DefaultTarget(spec.Lock, spec.Remote)
		},
		"target: {checks: []}": func(s *spec.Scenario) { s.Targets[0].Checks, s.Targets[0].RequirePrecondition = nil, false },
		"target: {fenced_reads: false, checks: [highest-token], placement: remote}": func(s *spec.Scenario) {
			t := &s.Targets[0]
			t.Placement, t.Checks, t.RequirePrecondition = spec.Remote, []spec.Check{spec.CheckHighestToken}, false
		},
		"targets:\n- &t {idempotency_keys: true}\n- {<<: *t, append_only: true}": func(s *spec.Scenario) {
			s.Targets[0].IdempotencyKeys = true
			s.Targets = append(s.Targets, s.Targets[0])
			s.Targets[1].Name, s.Targets[1].AppendOnly = "target-2", true
		},
	} {
		want := spec.Default(spec.Leased, spec.Colocated)
		want.Name = "s"
		change(&want)
		if diff := cmp.Diff(want, mustParse(t, "version: 1\n"+source)); diff != "" {
			t.Errorf("%s\n%s", source, diff)
		}
	}
}

func TestMistakes(t *testing.T) {
	const v = "version: 1\n"
	for source, want := range map[string]string{
		"":                                 `1:1: the file is empty`,
		"# nothing\n":                      `1:1: the file is empty`,
		"- a":                              `1:1: a scenario is a set of keys`,
		"workers: 2":                       `1:1: the key "version" is missing`,
		"versoin: 1":                       `1:1: unknown key "versoin"; did you mean "version"?`,
		"novel: 1\nversion: 3":             `2:10: the file has version 3, and this release reads up to version 2; upgrade`,
		"version: one":                     `1:10: version is the file format's`,
		v + "ttl: 3s":                      `2:1: unknown key "ttl"; it belongs under groups or under lease`,
		v + "lease.ttl: 3s":                `2:1: unknown key "lease.ttl"; keys are nested`,
		v + "queue: {colour: red}":         `2:9: unknown key "colour"; the keys here are limit, expiry, order`,
		v + "workers: 2\nworkers: 3":       `3:1: the key "workers" is already given on line 2`,
		v + "workers: many":                `2:10: workers cannot be "many"; give it a whole number`,
		v + "workers: 2.5":                 `2:10: workers cannot be "2.5"`,
		v + "workers: 1e30":                `2:10: workers: 1e30 is too large`,
		v + "workers:":                     `2:1: workers has no value`,
		v + "workers: 0":                   `2:1: workers: 0 is out of range`,
		v + "lease: 30s":                   `2:8: lease cannot be "30s"; give it keys under it, such as ttl`,
		v + "lease:\n  ttl: 30":            `3:8: lease.ttl: `,
		v + "lease:\n\tttl: 30s":           `3:1: this line is indented with a tab`,
		v + "work: {skip_write: .nan}":     `2:20: work.skip_write cannot be ".nan"`,
		v + "network:\n  timeout: 10ms":    `2:1: network.latency: a request and its reply must`,
		v + "target:\n  checks: version":   `3:11: target.checks cannot be "version"; give it a list`,
		v + "target:\n  checks:":           `3:3: target.checks has no value`,
		v + "target: {}\ntargets: [{}]":    `3:1: target is given too, on line 2`,
		v + "targets: []":                  `2:1: targets: 0 is out of range`,
		v + "targets:\n- guard: atom":      `3:3: target.guard: unknown value "atom"`,
		v + "faults: [all, delay, dealy]":  `2:22: faults[1].name: unknown fault "dealy"; did you mean "delay"?`,
		v + "faults: [all, delay, delay]":  `2:22: faults[1]: delay is listed twice`,
		v + "faults:\n- delay:\n  rate: 1": `4:3: an entry of faults is one fault; indent this`,
		v + "faults:\n- delay: 0.1":        `3:10: faults[0] cannot be "0.1"; give it settings, as in delay: {rate: 0.1}`,
		v + "faults: [{rate: 1}]":          `2:10: faults[0]: a fault needs a name`,
		v + "resources: [a, a]":            `2:16: resources[1].name: the name "a" is empty or used twice`,
		v + "script:\n- dance":             `3:3: script[0]: `,
		v + "---\n" + v:                    `2:1: a second document starts here`,
		v + "name: *me":                    `2:7: no anchor "&me"`,
		v + "name: !env NAME":              `2:7: the tag "!env" has no meaning here`,
		v + "name: caf\xe9":                `2:10: this is not UTF-8 text`,
		v + "about: note: this":            `2:8: not valid YAML: a key cannot start here; put quotes around text`,
		"version:\u00a01\nname: a":         `1:1: not valid YAML: this line has a no-break space`,
		"// mine\n{\n\"version\": 1}":      `1:1: not valid YAML: a comment starts with #`,
		v + "workers:2\ntasks: 1":          `2:1: not valid YAML: a key is followed by a colon and a space`,
		v + "name: [a":                     `2:7: not valid YAML`,
		v + `"\e[2J": 1`:                   `2:1: unknown key "\x1b[2J"`,

		v + "work: {duration: uniform(1s, 5s)}":                    `2:18: between braces a comma ends a value; put quotes around "uniform(1s, 5s)"`,
		v + "work: {duration: file(nowhere.csv)}":                  `2:18: work.duration: nowhere.csv`,
		v + "resources: [{name: a, version: -1}]":                  `2:32: resources[0].version: -1 is negative`,
		v + "target:\n  placement: remote\n  checks: [generation]": `4:12: target.checks[0]: a remote target cannot see the generation`,
		v + "name: " + strings.Repeat("[", 100_000):                `2:22: values are nested more than 16 deep`,
		v + "about:\n" + strings.Repeat("- ", 10_000):              `3:33: values are nested more than 16 deep`,
		v + strings.Repeat("# a very long file\n", 500_000):        ` the file is over the limit of 8 MiB`,
		v + strings.Repeat("k: 1\n", 50_000):                       `201:1: more than 200 keys`,
		v + "script:\n" + strings.Repeat("-\n", 50_000):            `1003:1: more than 1,000 values are empty`,
		v + "script: [" + strings.Repeat("a,", 700_000):            ` the file has more than 600,000 lines and separators`,
		v + strings.Repeat("k", 100_000) + ": 1":                   `2:1: unknown key "kkk`,
		v + laughs():                                               `7:`,
	} {
		_, err := scenarios.Parse("s.yaml", []byte(source))
		if _, ok := errors.AsType[*scenarios.Error](err); !ok || !strings.HasPrefix(err.Error(), "s.yaml:"+want) {
			t.Errorf("%.80q\n got %.300v\nwant s.yaml:%s", source, err, want)
		}
	}
}

// laughs stands for a billion values.
func laughs() string {
	s := "a0: &a0 ha\n"
	for i := 1; i <= 9; i++ {
		s += fmt.Sprintf("a%d: &a%[1]d [%sha]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return s
}

func TestOneScenarioInManyForms(t *testing.T) {
	const clean = "version: 1\nname: é/😀\nlease:\n  ttl: 20s\n  touch_on_reclaim: true\ntarget:\n  checks: [version]\n"
	wide := func(high, low int) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + clean)) {
			out = append(out, byte(unit>>high), byte(unit>>low))
		}
		return string(out)
	}
	want := mustParse(t, clean)
	for form, source := range map[string]string{
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":            "\ufeff" + clean,
		"UTF-16LE":       wide(0, 8),
		"UTF-16BE":       wide(8, 0),
		"spaced unit":    strings.Replace(clean, "20s", "20 s", 1),
		"yes":            strings.Replace(clean, "true", "Yes", 1),
		"markers":        "%YAML 1.2\n---\n" + clean + "...\n",
		"comment first":  "# mine\n---\n" + clean + "---\n",
		"trailing space": strings.ReplaceAll(clean, "\n", " \t\n"),
		"tab after key":  strings.ReplaceAll(clean, ": ", ":\t"),
		"JSON":           `{"version":1,"name":"\u00e9\/\ud83d\ude00","lease":{"ttl":"20s","touch_on_reclaim":true},"target":{"checks":["version"]}}`,
		"JSON with tabs": "{\n\t\"version\": 1.0,\n\t\"name\": \"é/😀\",\n\t\"lease\": {\"ttl\": \"20s\", \"touch_on_reclaim\": true},\n\t\"target\": {\n\t\t\"checks\": [\"version\"]\n\t}\n}",
	} {
		got, err := scenarios.Parse("s.yaml", []byte(source))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%.300s", form, err, diff)
		}
	}
}

func TestOpenReadsDurationsBesideTheFileAndKeepsLines(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "orders.v2.yaml")
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "times.txt"), []byte("1s\n3s\n"), 0o600),
		os.WriteFile(path, []byte("# mine\nversion: 1\nwork:\n  duration: file(times.txt)\n"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	f, err := scenarios.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if s := f.Scenario; s.Name != "orders.v2" ||
		!s.Work.Duration.Equal(dist.Samples("", []time.Duration{time.Second, 3 * time.Second})) {
		t.Errorf("got %s with %v", s.Name, s.Work.Duration)
	}
	for key, want := range map[string]int{"work.duration": 4, "work.batch": 3, "target.checks[0]": 2} {
		if got := f.Line(key); got != want {
			t.Errorf("%s is on line %d, want %d", key, got, want)
		}
	}
	if _, err := scenarios.Load(path + "x"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

// FuzzParse requires an error with a place, or a scenario that survives a round trip.
func FuzzParse(f *testing.F) {
	for _, name := range scenarios.Builtins() {
		source, _ := scenarios.BuiltinSource(name)
		f.Add(string(source))
	}
	f.Add(
		"version: 1\nfaults: [all, {delay: {rate: 0.5, size: 1s}}]\ntargets:\n- &t {gap: 'uniform(1s, 2s)'}\n- <<: *t\nabout: |\n  a\n",
	)
	f.Add(`{"version": 1, "resources": ["a", {"name": "b", "min": 0}], "script": ["hold A before-commit until B is done"]}`)
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(strings.ToLower(source), "file") {
			t.Skip("it could name any file")
		}
		want, err := scenarios.Parse("s.yaml", []byte(source))
		if err != nil {
			if _, ok := errors.AsType[*scenarios.Error](err); !ok || strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Fatalf("%q", err)
			}
			return
		}
		data, err := scenarios.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		got, err := scenarios.Parse("other.yaml", data)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, data, diff)
		}
	})
}

func BenchmarkParseScript(b *testing.B) {
	for _, steps := range []int{1000, 10_000, 100_000} {
		var source strings.Builder
		source.WriteString("version: 1\ntasks: 100000\nscript:\n")
		for i := range steps {
			fmt.Fprintf(&source, "  - hold A before-commit for 1s (task %d)\n", i+1)
		}
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			for b.Loop() {
				if _, err := scenarios.Parse("s.yaml", []byte(source.String())); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
