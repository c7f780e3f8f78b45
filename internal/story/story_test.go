package story

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/sim/history"
)

func TestEveryStepReadsBackAsItself(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		f := rapid.SampledFrom(forms()).Draw(t, "form")
		s := Step{
			Verb: f.verb,
			Site: f.site,
			Task: rapid.IntRange(0, 2).Draw(t, "task"),
			Nth:  rapid.IntRange(0, 2).Draw(t, "nth"),
		}
		has := func(blanks ...string) bool {
			return slices.ContainsFunc(blanks, func(b string) bool { return strings.Contains(f.sentence, "{"+b+"}") })
		}
		if has("worker", "message") {
			s.Worker = WorkerName(rapid.IntRange(0, 800).Draw(t, "worker"), rapid.IntRange(1, 2).Draw(t, "atOnce"))
		}
		if has("site", "message") {
			var places []Step
			for site := history.AfterClaim; site <= history.BeforeCall; site++ {
				for _, reply := range []bool{false, true} {
					if f.at(site, reply) && (!reply || site.Request()) {
						places = append(places, Step{Site: site, Reply: reply})
					}
				}
			}
			place := rapid.SampledFrom(places).Draw(t, "place")
			s.Site, s.Reply = place.Site, place.Reply
			if s.Site >= history.UserRequest {
				s.Operation = rapid.OneOf(rapid.StringN(1, 12, -1), rapid.SampledFrom([]string{"commit", `x" by 5s`, "a  b", "it takes 5s (task 2)"})).
					Draw(t, "own")
			}
		}
		if f.variants != nil {
			s.Variant = rapid.SampledFrom(f.variants).Draw(t, "variant")
		} else if has("variant") {
			s.Variant = rapid.OneOf(rapid.StringN(1, 12, -1), rapid.SampledFrom([]string{"x (task 2)", `"`, "a  b", "it takes 5s"})).
				Draw(t, "name")
		}
		switch {
		case !has("time", "for", "by", "after", "and"):
		case !f.timed && rapid.Bool().Draw(t, "condition"):
			s.Until = rapid.SampledFrom([]Condition{{Worker: "B"}, {Worker: "B", Site: history.AfterRead}, {Worker: "C", State: history.StaleOwner}}).
				Draw(t, "until")
		default:
			s.Wait = time.Duration(rapid.Int64Min(0).Draw(t, "wait"))
		}
		if got, err := Parse(s.String()); err != nil || got != s {
			t.Fatalf("%q read back as %#v, %v", s, got, err)
		}
	})
}

func TestMistakesAreNamed(t *testing.T) {
	for sentence, want := range map[string]string{
		"hold A before-comit until B is done":                `did you mean "before-commit"`,
		"hodl A before-commit for 5s":                        "hold A BOUNDARY",
		"hold A before-commit for 5":                         "unit",
		"hold A before-commit until B is tired":              "unknown state",
		`delay A's "" by 5s`:                                 "cannot read the name",
		"lose A's commit":                                    "cannot be used at A's commit",
		"A has nothing to write (task 0)":                    "counting from 1",
		"with A after-read, its clock freezes for B is done": "needs a length of time",
	} {
		if _, err := Parse(sentence); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q in it", sentence, err, want)
		}
	}
}

func TestTheManualShowsEveryVerb(t *testing.T) {
	page, err := os.ReadFile("../../docs/stories.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := map[Verb]bool{}
	_, steps, _ := strings.Cut(string(page), "## Steps")
	for _, quoted := range regexp.MustCompile("`([^`]*)`").FindAllStringSubmatch(steps, -1) {
		if strings.Count(quoted[1], " ") < 2 {
			continue
		}
		step, err := Parse(quoted[1])
		if err != nil {
			t.Error(err)
		}
		shown[step.Verb] = true
	}
	for _, f := range forms() {
		if !shown[f.verb] {
			t.Errorf("docs/stories.md has no example of %q", f.sentence)
		}
	}
}
