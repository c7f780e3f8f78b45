package recorded

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
)

var rounds = flag.Int("rounds", 800, "how many random histories to judge")

func check(o Options, files ...string) (*Result, error) {
	return checkInBatches(histfile.MaxHeld, o, files...)
}

func checkInBatches(size int, o Options, files ...string) (*Result, error) {
	var log histfile.Log
	defer log.Close()
	for i, content := range files {
		if err := log.Read(string(rune('a'+i)), strings.NewReader(content)); err != nil {
			return nil, err
		}
	}
	return checkWithin(&log, o, batchLimits{whole: size, batch: size})
}

func mustCheck(t testing.TB, o Options, files ...string) *Result {
	t.Helper()
	r, err := check(o, files...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// short expands "1 granted A token=3; 2 ..." into JSON lines, and passes a header through.
func short(script string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(script, ";") {
		words := strings.Fields(line)
		if strings.HasPrefix(words[0], `"`) {
			fmt.Fprintf(&b, "{\"format\":1,%s}\n", line)
			continue
		}
		fmt.Fprintf(&b, `{"at":%q,"event":%q`, words[0], words[1])
		for _, word := range words[2:] {
			key, value, ok := strings.Cut(word, "=")
			if !ok {
				key, value = "actor", word
			}
			fmt.Fprintf(&b, `,%q:%s`, key, either(value == "true", value, fmt.Sprintf("%q", value)))
		}
		b.WriteString("}\n")
	}
	return b.String()
}

func TestAnswers(t *testing.T) {
	const (
		handover = "1 granted A token=1; 5 released A token=1; 6 granted B token=2"
		zombie   = "1 granted A token=1 ttl=9; 20 granted B token=2 ttl=99; 30 wrote A token=1"
		refused  = "1 granted A token=1 ttl=99; 2 read A intent=x version=1; 3 entered A intent=x state=COMMITTING; 4 told A intent=x refusal=stale_token;"
	)
	for _, c := range []struct {
		name        invariants.Name
		uncertainty time.Duration
		script      string
		want        Answer
		why         string
	}{
		{"single-writer", 0, handover, Holds, "2 grants"},
		{"single-writer", 0, "1 granted A token=1 ttl=30; 2 granted A token=1 ttl=30; 3 released A; 4 released A; 5 granted B ttl=30",
			CannotTell, "re-entrant"},
		{"single-writer", 0, "1 granted A token=1 ttl=30; 2 granted A token=2 ttl=30; 3 released A token=2", Broken, "still live"},
		{"single-writer", 499, handover, Holds, ""},
		{"single-writer", 500, handover, CannotTell, `whether the "released" at a:2 came before the "granted" at a:3`},
		{"single-writer", 9000, `"clock":"locks";` + handover, Holds, ""},
		{"single-writer", 0, "1 granted A ttl=30; 5 granted B ttl=30; 6 released A; 9 released B", Broken, "still live"},
		{"single-writer", 600, "1 granted A ttl=30; 5 granted B ttl=30; 6 released A; 9 released B", CannotTell, "It may be broken"},
		{"single-writer", 600, "5 granted A ttl=30; 5.1 granted B ttl=30; 9 released A; 9 released B", Broken, ""},
		{"single-writer", 0, "1 granted A ttl=30; 5 granted B ttl=30", CannotTell, `no "released" line`},
		{"single-writer", 0, `"records":["released"]; 1 granted A ttl=30; 5 granted B ttl=30`, Broken, ""},
		{"single-writer", 0, "1 granted A; 5 granted B; 6 released A", CannotTell, "would lapse"},
		{"single-writer", 0, "1 granted A ttl=4; 5 granted B; 6 released A", Holds, ""},
		{"single-writer", 0, "1 granted A ttl=4; 3 renewed A; 5 granted B; 6 released A", Broken, ""},
		{"single-writer", 0, `"resources":[{"name":"r","aliases":["R"]}]; 1 granted A resource=r until=never; 2 granted B resource=R; 3 released A resource=r`, Broken, "under the name r"},
		{"single-writer", 0, "1 granted A resource=r until=never; 2 granted B resource=R; 3 released A resource=r", Holds, ""},
		{"single-writer", 0, "1 granted B token=2; 2 released A token=1", CannotTell, `No "granted" line matches`},
		{"single-writer", 0, "1 released A token=1; 2 granted B token=2", Holds, ""},
		{"single-writer", 0, `"records":["released"]; 1 granted A ttl=9; 2 forgotten A; 3 granted B`, Broken, "forgotten"},
		{"single-writer", 0, "1 wrote A", NotApplicable, "No grant"},

		{"no-stale-apply", 0, `"placement":"colocated";` + zombie, Broken, "newer grant"},
		{"no-stale-apply", 6000, `"placement":"colocated";` + zombie, CannotTell, "It may be broken"},
		{"no-stale-apply", 0, zombie, CannotTell, `"placement"`},
		{"no-stale-apply", 0, `"placement":"remote";` + zombie, CannotTell, `no "read" line`},
		{"no-stale-apply", 0, `"placement":"remote","records":["read"];` + zombie, Holds, ""},
		{"no-stale-apply", 0, zombie + "; 25 read B token=2", Broken, "had been there"},
		{"no-stale-apply", 0, `"placement":"colocated"; 1 granted A token=1 ttl=9; 30 wrote A token=1`, CannotTell, "when that lease was reclaimed"},
		{"no-stale-apply", 0, `"placement":"colocated"; 1 granted A token=1 ttl=9; 30 wrote A token=1`, CannotTell, `under "records"`},
		{"no-stale-apply", 0, `"placement":"colocated","records":["reclaimed"]; 1 granted A token=1 ttl=9; 30 wrote A token=1`, Holds, ""},
		{"no-stale-apply", 0, `"placement":"colocated"; 1 granted A token=1; 9 reclaimed; 30 wrote A token=1`, Broken, "reclaimed"},
		{"no-stale-apply", 0, "1 granted A ttl=5; 2 wrote A; 3 released A; 4 granted A ttl=5; 5 wrote A", CannotTell, "More than one grant fits"},
		{"no-stale-apply", 0, "1 wrote A token=1", CannotTell, `No "granted" line matches`},
		{"no-stale-apply", 0, "1 wrote A expected=1", NotApplicable, ""},

		{"no-lost-update", 0, "1 wrote A expected=1 version=2; 2 wrote B expected=2 version=3", Holds, ""},
		{"no-lost-update", 9000, "2 wrote A expected=1 version=2; 1 wrote B expected=2 version=3", Holds, ""},
		{"no-lost-update", 0, "2 wrote A expected=1 version=2; 1 wrote B expected=2 version=3", CannotTell, "500ms at the least"},
		{"no-lost-update", 9000, "1 wrote A basis=e0 stamp=e1; 2 wrote B basis=e0 stamp=e2", Broken, "had not read"},
		{"no-lost-update", 0, "1 read A version=1; 2 read B version=1; 3 wrote A version=2; 4 wrote B version=3", Broken, ""},
		{"no-lost-update", 0, "1 read A version=1; 2 wrote A version=2; 3 read B version=2; 4 wrote B version=3", Holds, ""},
		{"no-lost-update", 0, "1 wrote A expected=1 version=2; 2 touched version=3; 3 wrote B expected=3 version=4", Holds, ""},
		{"no-lost-update", 0, "1 wrote A expected=1 version=2; 3 wrote B expected=3 version=4", CannotTell, "record every write"},
		{"no-lost-update", 0, "1 wrote A; 2 wrote B", CannotTell, `has no "expected" or "basis"`},
		{"no-lost-update", 0, "1 wrote A expected=1 version=2; 2 wrote A expected=1 version=3", CannotTell, "one task's"},
		{"no-lost-update", 0, "1 wrote A expected=1 version=2; 2 read B version=1", Broken, "disappeared"},
		{"no-lost-update", 600, "1 wrote A expected=1 version=2; 2 read B version=1", CannotTell, ""},
		{"no-lost-update", 0, `"replicated":true; 1 wrote A expected=1 version=2; 2 read B version=1`, Holds, ""},
		{"no-lost-update", 0, "1 wrote A version=2 value=x; 2 read B version=2 value=y", Broken, ""},
		{"no-lost-update", 0, "1 wrote A version=2 value=x; 2 read B version=2", Holds, ""},

		{"one-commit-per-version", 9000, "1 wrote A expected=1; 2 wrote B expected=1", Broken, ""},
		{"one-commit-per-version", 0, "1 wrote A expected=1; 2 wrote B", CannotTell, `no "expected"`},
		{"one-commit-per-version", 0, "1 wrote A expected=1 version=2; 1 wrote A expected=1 version=2", Holds, "1 write"},
		{"one-commit-per-version", 0, "1 wrote A expected=1; 1 wrote A expected=1", CannotTell, "appears twice"},
		{"one-commit-per-version", 0, "1 wrote A expected=1 target=x; 2 wrote B expected=1 target=y", Holds, ""},

		{"token-order", 400, "1 wrote B token=2; 2 wrote A token=1", Broken, ""},
		{"token-order", 600, "1 wrote B token=2; 2 wrote A token=1", CannotTell, "It may be broken"},
		{"token-order", 600, "1 wrote A token=1; 2 wrote B token=2", CannotTell, "do not show"},
		{"token-order", 600, "1 wrote A token=1 version=6; 2 wrote B token=2 version=5", Broken, ""},
		{"token-order", 600, "1 wrote A token=1; 2 wrote B token=1", Holds, ""},
		{"token-order", 0, "1 wrote A token=1; 1 wrote B token=2", Holds, ""},
		{"token-order", 0, "5 noted; 1 wrote A token=1; 1 wrote B token=2", CannotTell, ""},
		{"token-order", 0, `1 wrote A token=1; "clock":"other"; 1 wrote B token=2`, CannotTell, ""},
		{"token-order", 0, "1 wrote A token=2; 2 wrote B", CannotTell, `no "token"`},
		{"token-order", 0, "1 wrote A token=2; 2 wrote B token=0", Holds, ""},
		{"token-order", 0, "1 wrote B token=2 clock_uncertainty=2s; 2 wrote A token=1", CannotTell, ""},

		{"at-most-once", 9000, "1 wrote A intent=x; 2 wrote B intent=x", Broken, "twice"},
		{"at-most-once", 0, "1 wrote A intent=x resource=r; 2 wrote A intent=x resource=s", Holds, ""},
		{"at-most-once", 0, "1 effect A intent=x peer=mail; 2 effect A intent=x peer=mail", Broken, "at mail"},
		{"at-most-once", 0, "1 wrote A; 2 wrote A", CannotTell, `no "intent"`},

		{"honest-outcome", 0, "1 wrote A intent=x; 2 finished A intent=x outcome=committed", Holds, ""},
		{"honest-outcome", 600, "1 wrote A intent=x; 2 finished A intent=x outcome=committed", CannotTell, ""},
		{"honest-outcome", 600, "1 wrote A intent=x; 2 finished A intent=x outcome=failed", Broken, "had landed"},
		{"honest-outcome", 600, "2 wrote A intent=x; 1 finished A intent=x outcome=failed", Broken, "and then"},
		{"honest-outcome", 0, "1 assigned A intent=x; 2 finished A intent=x outcome=committed", CannotTell, `no "wrote" line`},
		{"honest-outcome", 0, `"records":["wrote"]; 1 assigned A intent=x; 2 finished A intent=x outcome=committed`, Broken, ""},
		{"honest-outcome", 0, `"records":["wrote"]; 2 finished A intent=x outcome=committed`, CannotTell, "before the history began"},
		{"honest-outcome", 0, "1 refused A refusal=version_conflict expected=3 version=3", Broken, ""},
		{"honest-outcome", 0, "1 refused A refusal=stale_token token=3", CannotTell, "before the history began"},

		{"no-partial-effect", 0, "1 wrote A version=2; 2 refused B version=2", Holds, ""},
		{"no-partial-effect", 0, "1 wrote A version=2; 2 refused B version=3", Broken, "yet it changed"},
		{"no-partial-effect", 0, "1 wrote A version=2; 2 refused B version=1", CannotTell, "older state"},
		{"no-partial-effect", 0, "1 read A version=2; 2 refused B version=2", Holds, ""},
		{"no-partial-effect", 0, "1 wrote A version=2; 2 refused B", CannotTell, "afterwards"},
		{"no-partial-effect", 0, `"records":["wrote"]; 1 effect A intent=x`, CannotTell, `"settled"`},
		{"no-partial-effect", 0, `"records":["wrote"]; 1 effect A intent=x; 9 settled`, Broken, "never landed"},
		{"no-partial-effect", 0, "1 wrote A intent=x target=db; 2 wrote A intent=x target=cache", CannotTell, "several steps"},

		{"bounded-retry", 0, refused + "5 entered A intent=x state=COMMITTING", Broken, "without reading"},
		{"bounded-retry", 0, refused + "5 read A intent=x; 6 entered A intent=x state=COMMITTING", CannotTell, `"retry_budget"`},
		{"bounded-retry", 0, `"retry_budget":2;` + refused + "5 read A intent=x; 6 entered A intent=x state=COMMITTING", Holds, ""},
		{"stale-owner-stops", 0, refused + "5 entered A intent=x state=STALE_OWNER; 6 entered A intent=x state=COMMITTING", Broken, ""},
		{"stale-owner-stops", 0, refused + "5 entered A intent=x state=STALE_OWNER", CannotTell, "has not finished"},
		{"stale-owner-stops", 0, refused + "5 entered A intent=x state=STALE_OWNER; 6 finished A intent=x outcome=stale-owner", Holds, ""},

		{"progress", 0, "1 assigned A intent=x; 2 finished A intent=x outcome=skipped", Holds, ""},
		{"progress", 0, "1 assigned A intent=x", CannotTell, "has not finished"},
		{"progress", 0, `"records":["finished"]; 1 assigned A intent=x; 9 settled`, Broken, "never ended"},
		{"progress", 0, `"records":["finished"]; 1 assigned A intent=x; 2 died A; 9 settled`, Holds, ""},

		{"bounded-hold", 400, `"max_hold":"5s"; 1 began A; 7 ended A`, Broken, ""},
		{"bounded-hold", 600, `"max_hold":"5s"; 1 began A; 7 ended A`, CannotTell, "from 4.8s to 7.2s"},
		{"bounded-hold", 600, `"max_hold":"5s","clock":"db"; 1 began A; 6 ended A`, Holds, ""},
		{"bounded-hold", 0, `"max_hold":"5s"; 1 began A`, CannotTell, "only one end"},
		{"bounded-hold", 0, "1 began A; 7 ended A", NotApplicable, "max_hold"},

		{"exclusive-work", 0, "1 work-began A; 2 work-began B; 3 work-ended A; 4 work-ended B", Broken, ""},
		{"exclusive-work", 0, "1 work-began A; 2 work-began B; 4 work-ended B", CannotTell, "ends the work"},
		{"exclusive-work", 0, "1 work-began A; 2 died A; 3 work-began B", Holds, ""},
		{"exclusive-work", 0, "1 work-began A resource=r; 2 work-began A resource=s", CannotTell, "each thread"},

		{"resource-rule", 0, `"resources":[{"name":"r","min":0}]; 1 wrote A resource=r value=-1`, Broken, ""},
		{"resource-rule", 0, `"resources":[{"name":"r","min":0}]; 1 wrote A resource=r value=0`, Holds, ""},
		{"resource-rule", 0, `"resources":[{"name":"r","min":1}]; 1 wrote A resource=r`, CannotTell, ""},
		{"merge-preserves", 0, "1 merged A", CannotTell, ""},
		{"evidence", 0, "1 wrote A", NotApplicable, "asked for"},
		{"evidence", 0, `"checked":["evidence"]; 1 wrote A intent=x version=2`, Broken, "no release"},
		{"evidence", 0, `"checked":["evidence"],"release":"v1"; 1 wrote A intent=x version=2`, Holds, ""},
	} {
		r := mustCheck(t, Options{Uncertainty: c.uncertainty * time.Millisecond}, short(c.script))
		f := r.Findings[slices.Index(invariants.Names(), c.name)]
		if f.Answer != c.want || !strings.Contains(f.Why, c.why) {
			t.Errorf(
				"%s, give or take %d ms, over %s\n got %s: %s\nwant %s: %s",
				c.name,
				c.uncertainty,
				c.script,
				f.Answer,
				f.Why,
				c.want,
				c.why,
			)
		}
	}
}

func TestVerdict(t *testing.T) {
	only := func(names ...invariants.Name) Options { return Options{Invariants: names} }
	for _, c := range []struct {
		log  string
		o    Options
		want sim.Verdict
	}{
		{"", Options{}, sim.Inconclusive},
		{short("1 noted text=hello"), Options{}, sim.Inconclusive},
		{short("1 granted A; 2 released A"), Options{}, sim.Holds},
		{short("1 wrote A token=1; 2 wrote B token=2"), Options{}, sim.Inconclusive},
		{short("1 wrote A token=1; 2 wrote B token=2"), only("token-order"), sim.Holds},
		{short("1 wrote A token=1; 2 wrote B token=2"), only("token-order", "progress"), sim.Inconclusive},
		{short("1 wrote A token=2; 2 wrote B token=1"), Options{}, sim.Broken},
	} {
		if r := mustCheck(t, c.o, c.log); r.Verdict != c.want || (len(r.Reasons) > 0) != (c.want == sim.Inconclusive) {
			t.Errorf("%s%v: got %s %q, want %s", c.log, c.o, r.Verdict, r.Reasons, c.want)
		}
	}
}

func TestFilesInAnyOrderAndUnitGiveOneHistory(t *testing.T) {
	locks := short("2026-03-05T15:00:00+01:00 granted A token=1 ttl=9; 2026-03-05T14:00:20Z granted B token=2")
	db := short(`"time_unit":"ms"; 1772719230000 wrote A token=1; 1772719225000 wrote B token=2`)
	a, b := mustCheck(t, Options{}, locks, db), mustCheck(t, Options{}, db, locks)
	if a.Digest != b.Digest || a.Verdict != sim.Broken || a.Origin != time.Date(2026, 3, 5, 14, 0, 0, 0, time.UTC) {
		t.Errorf("digests %s and %s, verdict %s, origin %s", a.Digest, b.Digest, a.Verdict, a.Origin)
	}
	if v := a.Broken[0]; a.Places[v.Event].String() != "b:2" || a.History.Events[v.Event].At != 30*time.Second {
		t.Errorf("the violation is at %s, %s", a.Places[v.Event], a.History.Events[v.Event].At)
	}
}

func TestMisspeltKeyIsNoted(t *testing.T) {
	r := mustCheck(t, Options{}, short("1 wrote A tokne=1"))
	if want := `"tokne" is not part of the format, and was ignored (first at a:1); did you mean "token"?`; !strings.Contains(
		r.Notes[0],
		want,
	) {
		t.Errorf("got %q", r.Notes)
	}
}

func TestRefusedInput(t *testing.T) {
	for script, want := range map[string]string{
		"1 finished A":                  `a:1: a "finished" line needs an "outcome"`,
		"1 entered A":                   `needs a "state"`,
		"1 work-began":                  `needs an "actor"`,
		"50 granted A until=30":         `"until" is a moment`,
		"1 granted A until=30 ttl=3":    "keep one",
		"1 wrote A; 1772719230 wrote B": "a:2: one of this line and a:1",
		"1 wrote A target=x; 2 wrote B target=y; 3 wrote C":       `a:3: the history has several targets`,
		"1 wrote A resource=x; 2 wrote B resource=y; 3 wrote C":   `a:3: the history has several resources`,
		`"placement":"remote"; "placement":"colocated"`:           `a:2: an earlier header gives another "placement"`,
		`"resources":[{"name":"x","aliases":["y"]},{"name":"y"}]`: `"y" names both`,
		"1 read target=1; 1 read target=2; 1 read target=3; 1 read target=4; 1 read target=5; 1 read target=6; 1 read target=7; 1 read target=8; 1 read target=9": "at most 8 targets",
	} {
		if _, err := check(Options{}, short(script)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
}

// busyLog has n tasks that follow one another on ten resources.
func busyLog(n int) string {
	var b strings.Builder
	_ = writeBusyLog(&b, n, 10) // a Builder does not fail
	return b.String()
}

func writeBusyLog(to io.Writer, tasks, resources int) error {
	w := bufio.NewWriter(to)
	for i := range tasks {
		at := i * 10
		version := i / resources
		rest := fmt.Sprintf(`"actor":"w%d","intent":"job-%d","resource":"r%d","token":%d`, i%7, i, i%resources, version+1)
		fmt.Fprintf(w, `{"at":%d,"event":"granted",%s,"ttl":30}`+"\n", at, rest)
		fmt.Fprintf(w, `{"at":%d,"event":"read",%s,"version":%d}`+"\n", at+1, rest, version)
		fmt.Fprintf(w, `{"at":%d,"event":"wrote",%s,"expected":%d,"version":%d}`+"\n", at+2, rest, version, version+1)
		fmt.Fprintf(w, `{"at":%d,"event":"released",%s}`+"\n", at+3, rest)
	}
	return w.Flush()
}

func BenchmarkCheck(b *testing.B) {
	for _, events := range []int{20_000, 200_000} {
		log := busyLog(events / 4)
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			for b.Loop() {
				if r := mustCheck(b, Options{Uncertainty: 100 * time.Millisecond}, log); r.Verdict != sim.Holds {
					b.Fatal(r.Reasons)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
		})
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(busyLog(2), uint16(0))
	f.Add(busyLog(2)+short("50 granted A resource=r0 ttl=2 at_earliest=1; 51 wrote A resource=r0; "+
		"52 refused A resource=r0 site=release"), uint16(1))
	f.Add(
		short(
			`"max_hold":1,"retry_budget":1,"placement":"colocated"; 1 assigned A intent=x; 1 granted A grant=g ttl=1; 2 renewed A; 2 began A; 2 work-began A;`+
				`3 read A stamp=a; 3 entered A intent=x state=COMMITTING; 3 wrote A basis=a stamp=b; 4 refused B refusal=stale_token,stale_read_generation token=1 version=2;`+
				`4 forgotten; 5 let-go A; 5 ended A; 6 effect A intent=x; 7 finished A intent=x outcome=conflict; 8 died A; 9 settled`,
		),
		uint16(700),
	)
	f.Add(
		`{"format":1,"setup":{"actors":[{"name":"A","role":"worker"}],"resources":[{"name":"r"}],"keys":["r"],"targets":[{"name":"t","actor":"A"}]}}`+"\n"+
			short(
				"1 granted A grant=1; 2 released grant=1; 3 wrote A grant=1 intent=1 stamp=1; 4 settled",
			),
		uint16(0),
	)
	f.Fuzz(func(t *testing.T, log string, ms uint16) {
		batch := either(ms%2 == 0, histfile.MaxHeld, 1)
		r, err := checkInBatches(batch, Options{Uncertainty: time.Duration(ms) * time.Millisecond}, log)
		if err != nil {
			return
		}
		events := histfile.Events(r.History)
		r.HideUnrecorded(events)
		for _, f := range r.Findings {
			if f.Why == "" || f.Event >= len(events) || (f.Answer == Broken && r.Verdict != sim.Broken) ||
				(f.Answer == CannotTell && r.Verdict == sim.Holds) {
				t.Fatalf("verdict %s with %+v", r.Verdict, f)
			}
		}
	})
}

func TestAnEditedRunIsNoted(t *testing.T) {
	const header = `{"format":1,"digest":"0000000000000001","setup":{"actors":[{"name":"A","role":"worker"}],"resources":[{"name":"r"}],"keys":["r"],"targets":[{"name":"t","actor":"A"}]}}`
	if r := mustCheck(t, Options{}, header+"\n"+short("1 granted A grant=1")); len(r.Notes) != 1 ||
		!strings.Contains(r.Notes[0], "not the header's") {
		t.Errorf("got %q", r.Notes)
	}
}
