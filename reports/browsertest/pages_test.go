package browsertest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const versionOnly = `version: 1
name: orders
target: {checks: [version]}
work: {skip_write: 0.3}
faults: [lease-expiry, delay]
`

// step is the event that the first run on the page shows.
func (p *tab) step() int { return eval[int](p, `+document.querySelector(".run").dataset.step`) }

func (p *tab) fact(name, want string) {
	p.t.Helper()
	if got, _, _ := strings.Cut(p.text(fmt.Sprintf(`[data-fact=%q]`, name)), "\n"); got != want {
		p.t.Errorf("at event %d, %s is %q, want %q", p.step(), name, got, want)
	}
}

// stepThrough presses the right arrow from the first step to the last, and returns what each said.
func (p *tab) stepThrough(modifier string) (said []string) {
	p.t.Helper()
	p.press(modifier + home)
	for before := -1; p.step() != before; p.press(modifier + right) {
		before = p.step()
		said = append(said, eval[string](p, `document.querySelector(".now").textContent`))
	}
	return said
}

func TestTheHarnessNoticesAnErrorAndARequest(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		f.write("bad.html", `<!doctype html><img src="`+server.URL+`/missing.png"><script>nothing()</script>`)
		p := f.open("bad.html")
		p.settle()
		if got := strings.Join(p.takeComplaints(), "\n"); !strings.Contains(got, "nothing is not defined") ||
			!strings.Contains(got, "/missing.png") {
			t.Error(got)
		}
	})
}

func TestAFailureOpensOnItsViolationAndSteps(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		p := f.page(1, "run", "thursday-version-only")
		violation := p.step()
		p.shows(".lead", "A's write landed on orders/4412")
		p.shows(".now.bad", "This breaks no-stale-apply")
		p.shows(".lanes", "holds gen 3", "holds gen 4", "zombie for")
		p.fact("version", "8")
		p.fact("generation", "4")
		p.fact("owner", "nobody")
		p.fact("believes it holds", "A")
		p.shows("[data-fact=envelope]", "generation 3, expects version 7")
		if !eval[bool](p, `document.querySelector(".now").getBoundingClientRect().bottom < innerHeight`) {
			t.Error("the violation is not on a laptop's first screen")
		}

		p.press(left)
		p.press(left)
		p.shows(".now", "B reads orders/4412 at version 7")
		p.fact("version", "7")
		p.fact("owner", "B")
		p.fact("believes it holds", "A and B")

		story, every := p.stepThrough(""), p.stepThrough(shift)
		if len(story) < 7 || len(story) > 12 || len(every) < 3*len(story) {
			t.Errorf("%d events, and the story is %q", len(every), story)
		}
		if p.press("v"); p.step() != violation {
			t.Errorf("V goes to %d, not %d", p.step(), violation)
		}

		p.until(`document.querySelectorAll(".run[data-step]").length == 3`)
		p.shows(".columns .card.good [data-fact=refusal]", "stale_read_generation")
		if !eval[bool](
			p,
			`(([a, b]) => a.top == b.top && a.right <= b.left)([...document.querySelectorAll(".brief")].map(r => r.parentNode.getBoundingClientRect()))`,
		) {
			t.Error("before and after are not side by side")
		}
		p.looksRight("failure")
	})
}

func TestAReplayMarksFaultsAndShowsEachClock(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.write("rough.yaml", `version: 1
workers: 3
tasks: 1
script:
  - duplicate A's claim after 6s
  - lose the reply to A's read
  - delay A's commit by 2s
  - with B after-read, its clock freezes for 3s
`)
		p := f.page(0, "replay", "rough.yaml")
		drawn, clocks := map[string]bool{}, ""
		p.press(home)
		for before := -1; p.step() != before; p.press(right) {
			before, clocks = p.step(), clocks+p.text(".actors")
			for _, class := range eval[[]string](p, `[...document.querySelectorAll(".lanes line")].map(l => l.getAttribute("class"))`) {
				drawn[class] = true
			}
		}
		if !drawn["message"] || !drawn["lost"] || !drawn["late"] || !drawn["copy"] {
			t.Errorf("the arrows are %v", drawn)
		}
		for _, want := range []string{"(frozen)", "(3s behind)", "waiting", "committed"} {
			if !strings.Contains(clocks, want) {
				t.Errorf("no step shows %q", want)
			}
		}
		p.looksRight("replay")
	})
}

func TestASavedFailureIsShownBeforeAndAfter(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.simrun(1, "run", "thursday-version-only", "--no-remedies", "--out", ".")
		p := f.page(0, "replay", "thursday-version-only-no-stale-apply.yaml", "--scenario", "thursday-ending-two")
		p.until(`document.querySelectorAll(".brief[data-step]").length == 2`)
		p.shows(".columns .card.bad", "Before", "A writes v8")
		p.shows(".columns .card.good", "After: thursday-ending-two", "now passes", "refuses A", "stale owner")
		p.shows(".pair .card.bad .now", "A's write lands", "The runs part here")
		p.shows(".pair .card.good .now", "is refused", "The runs part here")
		p.shows(".code", "simrun replay thursday-version-only-no-stale-apply.yaml --scenario thursday-ending-two")
		p.looksRight("repair")

		panes := func() []string { return strings.Split(p.text(".pair .now"), "\n") }
		opening := panes()
		p.press(left)
		if now := panes(); now[0] != now[1] || now[0] == opening[0] {
			t.Errorf("a step before they part, the panes say %q", now)
		}
		p.press(end)
		p.shows(".pair .card.good .now", "stale owner")
		p.press("p")
		if now := panes(); !slices.Equal(now, opening) {
			t.Errorf("P goes to %q", now)
		}
	})
}

func TestASearchShowsCoverageAndMetrics(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		p := f.page(0, "run", "fenced", "--runs", "500")
		p.shows("table", "after-claim", "before-ack", "lease-expiry", "conflict rate", "fencing coverage")
		p.shows(".chips", "STALE_OWNER", "stale_read_generation")
		if n := p.count(".heat1, .heat2, .heat3, .heat4"); n < 30 {
			t.Errorf("%d cells of the grid are shaded", n)
		}
		p.looksRight("search")
	})
}

func TestAGateOpensOnWhatFailed(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.write("orders.yaml", versionOnly)
		p := f.page(1, "gate", "thursday-ending-one", "fenced", "orders.yaml", "--runs", "500", "--no-remedies")
		p.shows("h1", "2 passed, 1 failed")
		p.shows("details[open] summary", "orders")
		p.inSight(".index", ".now.bad")
		if said := strings.Join(p.stepThrough(""), "\n"); !strings.Contains(said, "This breaks") {
			t.Error(said)
		}
		p.looksRight("gate")

		p.click("details[open] > summary", 1)
		p.shows(".index", "orders thursday-ending-one fenced")
		p.click(".index a:nth-child(2)", 1)
		p.until(`document.querySelector("details[open] .lanes rect.zombie")`)
		p.shows("details[open] [data-fact=refusal]", "version_conflict, then stale_read_generation")
	})
}

func TestALeaseHasItsCharts(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		var durations strings.Builder
		for i := range 3000 {
			fmt.Fprintf(&durations, "%dms\n", 2000+600_000/(i+10))
		}
		f.write("tasks.txt", durations.String())
		for name, args := range map[string][]string{"lease": {"tasks.txt"}, "lease-dist": {"--dist", "lognormal(4s, 1)", "--attempts", "3", "--timeout", "12s"}} {
			p := f.page(1, append([]string{"lease", "--ttl", "30s"}, args...)...)
			p.shows("h1", "too short")
			p.shows(".chart", "lease: 30s", "yours: 30s", "shortest: ", "risk 0.1%")
			if n := eval[int](p, `[...document.querySelectorAll(".curve")].filter(c => c.points.length > 5 && c.getBBox().height > 20).length`); n != 3 {
				t.Errorf("%s has %d curves", name, n)
			}
			p.looksRight(name)
		}
	})
}

func TestARecordedHistoryIsShown(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		for _, name := range []string{"coordinator.jsonl", "database.jsonl"} {
			log, err := os.ReadFile(filepath.Join("../../examples/history", name))
			if err != nil {
				t.Fatal(err)
			}
			f.write(name, string(log))
		}
		p := f.page(1, "check", "coordinator.jsonl", "database.jsonl")
		p.shows(".now.bad", "database.jsonl:")
		p.fact("believes it holds", "not recorded")
		p.shows(".items", "broken", "no-stale-apply")
		if said := p.stepThrough(""); len(said) < 3 {
			t.Error(said)
		}
		p.press(home)
		p.fact("version", "not recorded")
		p.click(".items a", 1)
		p.until(`document.querySelector(".now.bad")`)
		p.inSight(".now.bad")
		p.looksRight("check")
	})
}

func TestAnAuditShowsTheRunBehindANo(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.write("orders.yaml", versionOnly)
		p := f.page(1, "audit", "orders.yaml", "--runs", "500")
		if n := eval[int](p, `[...document.querySelectorAll(".items")].at(-1).children.length`); n != 12 {
			t.Errorf("%d answers", n)
		}
		p.shows(".items", "simrun replay")
		if said := strings.Join(p.stepThrough(""), "\n"); !strings.Contains(said, "This breaks") {
			t.Error(said)
		}
		p.looksRight("audit")
		p.click("details[open] > summary", 1)
		p.click(".items a", 1)
		p.inSight("details[open] .now")
	})
}

func TestTheSVGOpens(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.simrun(1, "replay", "thursday-version-only", "--svg", "thursday.svg")
		p := f.open("thursday.svg")
		p.shows("text", "zombie for", "A writes v8")
		outside := `[...document.querySelectorAll("text")].filter(t => t.getBoundingClientRect().right > document.documentElement.width.baseVal.value).length`
		if n := eval[int](p, outside) + p.count("parsererror"); n > 0 {
			t.Errorf("%d labels are cut off", n)
		}
	})
}

// hostile is syntax in HTML, Markdown, a CI log and a terminal.
const hostile = "</script><img src=x onerror=alert(1)> a|b *c* [d](e) `f`\n::error::g \x1b[31m"

// shown is how it must look in any report.
const shown = "</script><img src=x onerror=alert(1)> a|b *c* [d](e) `f`\\n::error::g \\x1b[31m"

func (f folder) writeHostile() {
	name, _ := json.Marshal(hostile)
	f.write(
		"hostile.json",
		fmt.Sprintf(`{"version": 1, "name": %s, "about": %[1]s, "release": %[1]s, "workers": 2, "tasks": 1,
		"resources": [{"name": %[1]s, "class": %[1]s}], "target": {"name": %[1]s, "checks": ["version"]},
		"script": ["A's call takes 90s", "B has nothing to write"]}`, name),
	)
}

func TestHostileNamesStayText(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.writeHostile()
		p := f.page(1, "run", "hostile.json", "--no-remedies")
		p.stepThrough("")
		for _, place := range []string{"h1", "title", ".lead", ".story", "[data-fact=resource]", "[data-fact=envelope]", ".actors", ".wide"} {
			p.shows(place, shown)
		}
		if p.count("img") > 0 || p.count("script") != 1 {
			t.Error("a name became markup")
		}
		p.looksRight("hostile")
	})
}

func TestAHundredThousandEvents(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		const scenario = "version: 1\nworkers: 8\ntasks: 1000\nresources: [{name: orders, count: 6}]\nlease: {renew_every: 10s}\nfaults: [delay, duplicate, lease-expiry]\n"
		f.write("long.yaml", scenario)
		p := f.page(0, "replay", "long.yaml", "--seed", "3", "--lanes=false")
		p.press(shift + end)
		info, err := os.Stat(filepath.Join(f.dir, "report.html"))
		p.must(err)
		// Messages count too, and they are about two events in five.
		events := p.step() + 1
		if events < 160_000 || info.Size() >= 5_000_000 {
			t.Fatalf("%d events take %d bytes", events, info.Size())
		}
		// Only what is on the screen is in the document, wherever the reader is.
		for _, key := range []string{left, home, right} {
			if p.press(key); p.count("*") > 3000 || p.count(".lanes use") == 0 {
				t.Errorf("at event %d there are %d elements", p.step(), p.count("*"))
			}
		}
		p.shows(".story .more", "later steps")
		long := p.stepCost()
		p.looksRight("long")
		f.write("short.yaml", strings.Replace(scenario, "tasks: 1000", "tasks: 10", 1))
		short := f.page(0, "replay", "short.yaml", "--seed", "3").stepCost()
		t.Logf(
			"%d events take %d bytes; a step takes %.1f ms, and %.1f ms in a hundredth of the history",
			events,
			info.Size(),
			long,
			short,
		)
	})
}

// stepCost is the least time that a step took, with its layout, in milliseconds.
func (p *tab) stepCost() float64 {
	p.press(home)
	return eval[float64](p, `Math.min(...Array.from({length: 60}, () => {
		const start = performance.now();
		document.querySelector("[data-go=next]").click();
		document.body.offsetHeight;
		return performance.now() - start;
	}))`)
}

func TestUnderASlowdownTheChartAgreesWithTheTiles(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.write("tasks.txt", strings.Repeat("1s\n2s\n", 50)+"3.1s\n3.3s\n3.5s\n3.9s\n")
		p := f.page(1, "lease", "tasks.txt", "--ttl", "30s", "--slowdown", "10", "--no-simulation")
		p.shows(".tiles", "4 of 104")
		beyond := eval[int](p, `new Set([...document.querySelector(".curve").points].map(point => point.x)
			.filter(x => x > document.querySelector(".over").x.baseVal.value)).size`)
		if beyond != 4 {
			t.Errorf("the chart has %d durations over the lease", beyond)
		}
	})
}
