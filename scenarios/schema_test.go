package scenarios

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/sim/spec"
)

func TestPublishedSchemaIsCurrent(t *testing.T) {
	testkit.Golden(t, "../docs/scenario.schema.json", string(Schema()))
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	const path, mark = "../docs/scenario-files.md", "<!-- The rest is written by: go test ./scenarios -update -->\n"
	page, err := os.ReadFile(path)
	prose, _, found := strings.Cut(string(page), mark)
	if err != nil || !found {
		t.Fatalf("%s lacks its mark: %v", path, err)
	}
	var b strings.Builder
	defaults := tree(spec.Default(spec.Leased, spec.Colocated), true)
	keyTable(&b, "Top level", "", document.schema.Properties, defaults)
	for _, p := range document.schema.Properties {
		if keys := p.schema.keys(); len(keys) > 0 {
			inner := &node{}
			if given := defaults.Find(p.name); given != nil {
				inner = given.Value
			}
			keyTable(&b, "`"+p.name+"`", p.schema.Description+"\n\n", keys, inner)
		}
	}
	testkit.Golden(t, path, prose+mark+b.String())
}

func keyTable(b *strings.Builder, title, lead string, keys properties, defaults *node) {
	fmt.Fprintf(b, "\n### %s\n\n%s| key | takes | default | meaning |\n|---|---|---|---|\n", title, lead)
	for _, p := range keys {
		s, usual, meaning := p.schema, "", p.schema.Description
		if given := defaults.Find(p.name); given != nil && given.Value.Kind != yamltree.Map && p.name != "version" &&
			(p.name != "name" || lead != "") {
			usual = strings.TrimPrefix("`"+given.Value.String()+"`", "`\"\"`")
		}
		takes := s.word
		switch {
		case len(s.Enum) > 0 && len(s.Enum) <= 11:
			takes = "`" + strings.Join(s.Enum, "`, `") + "`"
		case s.Items != nil && len(s.Items.Enum) > 0 && s.Items != invariant.schema:
			takes = "list of `" + strings.Join(s.Items.Enum, "`, `") + "`"
		case s.Items == invariant.schema:
			takes = "list of invariants"
		case len(s.Enum) > 0:
			takes = "an invariant"
		case len(s.keys()) > 0 && lead == "": // only the top level's keys have tables of their own
			takes, meaning = fmt.Sprintf("[%s](#%s)", takes, p.name), ""
		}
		if meaning == "" {
			meaning, _, _ = strings.Cut(s.Description, ". ")
		}
		fmt.Fprintf(b, "| `%s` | %s | %s | %s |\n", p.name, takes, usual, strings.TrimSuffix(meaning, ".")+".")
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("scenario.json", doc); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("scenario.json")
	if err != nil {
		t.Fatal(err)
	}
	agree := func(source string, valid bool) {
		t.Helper()
		asJSON, err := yaml.YAMLToJSON([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
		if err != nil {
			t.Fatal(err)
		}
		_, loaded := Parse("s.yaml", []byte(source))
		if checked := compiled.Validate(value); (checked == nil) != valid || (loaded == nil) != valid {
			t.Errorf("%s\nschema: %v\nloader: %v", source, checked, loaded)
		}
	}
	for _, name := range Builtins() {
		source, _ := BuiltinSource(name)
		agree(string(source), true)
	}
	latest := spec.Default(spec.Leased, spec.Colocated)
	latest.Version = formatVersion
	everyKey := yamltree.Write(tree(latest, true))
	agree(regexp.MustCompile(`(?m)^(.*: ""|(programs|servers|duration|finally):.*)$`).ReplaceAllString(string(everyKey), ""), true)
	const program = "version: 2\nprograms: [{name: w, go: ./w, env: {A: 1}, never: oops}]\n"
	agree(program+"servers: {db: {system: redis, locks: 'lock:*', records: [n], fences: {n: fence}}}\nduration: 1m", true)
	agree(program+"servers: {db: {system: mysql}}", false)
	agree(program+"servers: {db: {system: redis, lock: a}}", false)
	for _, keys := range []string{
		"lease:", "lease: {renew_every: 0}", "faults: none", "faults: [all, crash, {name: stall, rate: 1}, {delay: {size: 1s, at: [commit]}}]",
		"resources: [a, {name: b, value: R1, operations: [set R2]}]", "targets: [{name: a}, {placement: remote}]", "expect: {seed: 7}", "script: []",
	} {
		agree("version: 1\n"+keys, true)
	}
	for _, keys := range []string{
		"wrkers: 1", "workers: 1.5", "lease: {ttl: 30}", "lease: {tll: 1s}", "contract: mutex", "work: {skip_write: 2}", "faults: [dealy]", "faults: some",
		"faults: [{delay: {pace: 1}}]", "faults: [{rate: 1}]", "target: {checks: version}", "target: [{}]", "resources: [{value: 1}]", "expect: {breaks: [all]}",
	} {
		agree("version: 1\n"+keys, false)
	}
	agree("workers: 1", false)
	agree("version: 2", true)
	agree("version: 3", false)
}
