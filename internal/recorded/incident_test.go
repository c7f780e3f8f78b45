package recorded

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
)

type answerCase struct {
	name   invariants.Name
	script string
	want   Answer
	why    string
}

func expectAnswers(t *testing.T, cases map[string]answerCase) {
	t.Helper()
	for title, c := range cases {
		f := findingOn(mustCheck(t, Options{}, short(c.script)), c.name)
		if f.Answer != c.want || !strings.Contains(f.Why, c.why) {
			t.Errorf("%s: %s\n got %s: %s\nwant %s: %s", title, c.name, f.Answer, f.Why, c.want, c.why)
		}
	}
}

const (
	remote    = `"placement":"remote";`
	colocated = `"placement":"colocated";`
	turnOfB   = "3 granted B ttl=2; 3.1 read B version=7; 3.2 wrote B expected=7 version=8; 3.3 released B;"
	writeOfA  = "; 5.1 read A version=8; 5.2 wrote A expected=8 version=9"
)

func TestARefusalCastsDoubtOnItsGrant(t *testing.T) {
	const grantOfA, refusal = "5 granted A ttl=2", "; 5.3 refused A site=release"
	const stale, server = "no-stale-apply", `"stamped_by":"server",`
	expectAnswers(t, map[string]answerCase{
		"no refusal": {stale, remote + turnOfB + grantOfA + writeOfA + "; 5.3 released A", Holds, ""},
		"a refused release": {
			stale,
			remote + turnOfB + grantOfA + writeOfA + refusal,
			CannotTell,
			"release at a:9 was refused",
		},
		"a refused renewal": {
			stale,
			remote + turnOfB + grantOfA + writeOfA + "; 5.3 refused A site=renewal",
			CannotTell,
			"renewal",
		},
		"told of it": {
			stale,
			remote + turnOfB + grantOfA + writeOfA + "; 5.3 told A site=release",
			CannotTell,
			"paused",
		},
		"after the deadline": {
			stale,
			remote + turnOfB + grantOfA + writeOfA + "; 9 refused A site=release",
			CannotTell,
			"paused",
		},
		"a named clock": {
			stale,
			`"clock":"pod",` + remote + turnOfB + grantOfA + writeOfA + refusal,
			CannotTell,
			"paused",
		},
		"a belied interval": {
			stale,
			remote + turnOfB + grantOfA + " logged_within=0.1" + writeOfA + refusal,
			CannotTell,
			"refused",
		},
		"revoked early": {stale, server + colocated + grantOfA + writeOfA + refusal, CannotTell, "nothing shows when"},
		"a lower token": {
			stale,
			remote + "3 granted B token=2; 3.1 read B; 3.3 released B; 5 granted A token=1; 5.2 wrote A",
			CannotTell,
			"lower token",
		},

		"nobody came before": {stale, remote + grantOfA + writeOfA + refusal, Holds, ""},
		"a server stamped":   {stale, server + remote + turnOfB + grantOfA + writeOfA + refusal, Holds, ""},
		"a second release":   {stale, colocated + turnOfB + grantOfA + writeOfA + "; 5.25 released A" + refusal, Holds, ""},
		"a recorded reclaim": {
			stale,
			colocated + turnOfB + grantOfA + writeOfA + "; 5.25 reclaimed A" + refusal,
			Holds,
			"",
		},
		"nothing written": {stale, colocated + turnOfB + grantOfA + refusal, Holds, "1 write"},
		"a plain lapse": {
			stale, colocated + turnOfB + grantOfA + " at_earliest=4.9" + writeOfA + "; 9 refused A site=release", Holds, "",
		},
		"a higher token": {
			stale,
			remote + "3 granted B token=1; 3.1 read B; 3.3 released B; 5 granted A token=2; 5.2 wrote A" + refusal,
			Holds,
			"",
		},
		"renewed since": {
			stale, colocated + grantOfA + writeOfA + "; 6 renewed A; 7 renewed A; 7.5 refused A site=renewal", Holds, "",
		},
		"renewed, but perhaps before the write": {
			stale, colocated + grantOfA + writeOfA + "; 6 renewed A; 6.5 refused A site=renewal", CannotTell, "renewal",
		},

		"the rightful holder is not blamed": {
			stale, remote + "3 granted B ttl=9; 5 granted A ttl=2; 5.1 read A; 5.2 wrote B" + refusal, CannotTell, "paused",
		},
		"nor is the coordinator": {
			"single-writer", "3 granted B ttl=9; 5 granted A ttl=2" + refusal + "; 6 released B", CannotTell, "paused",
		},
		"unless it stamped the grants": {
			"single-writer",
			server + remote + "3 granted B ttl=9; 5 granted A ttl=2" + refusal + "; 6 released B",
			Broken,
			"",
		},
		"it is no refused write": {
			"no-partial-effect",
			grantOfA + writeOfA + refusal + " refusal=stale_token",
			NotApplicable,
			"",
		},
	})
}

func TestIntervals(t *testing.T) {
	const client = `"stamped_by":"client","clock_uncertainty":"1s";`
	const ownTurns = "1 granted A grant=g at_earliest=0.9; 1.2 released A grant=g at_earliest=1.1; 1.4 granted A grant=h"
	expectAnswers(t, map[string]answerCase{
		"a frozen claim": {
			"no-stale-apply",
			remote + turnOfB + "5 granted A ttl=2 at_earliest=0.5" + writeOfA,
			CannotTell,
			"do not show",
		},
		"by its length": {
			"no-stale-apply",
			remote + turnOfB + "5 granted A ttl=2 logged_within=4.5s" + writeOfA,
			CannotTell,
			"",
		},
		"by a header":   {"single-writer", `"logged_within":"2s";` + turnOfB + "5 granted A ttl=2", CannotTell, ""},
		"a quick claim": {"no-stale-apply", remote + turnOfB + "5 granted A ttl=2 at_earliest=4.9" + writeOfA, Holds, ""},
		"a ttl counts from the event": {
			"no-stale-apply", colocated + "5 granted A ttl=2 at_earliest=3; 5.2 wrote A", CannotTell, "deadline",
		},
		"a deadline does not": {
			"no-stale-apply",
			colocated + "5 granted A until=7 at_earliest=3; 5.2 wrote A",
			Holds,
			"",
		},
		"logged after its end": {
			"no-stale-apply",
			colocated + "5 granted A until=4 at_earliest=2; 5.2 wrote A",
			CannotTell,
			"deadline",
		},
		"a sure violation": {"token-order", "1 wrote B token=2; 5 wrote A token=1 at_earliest=2", Broken, ""},
		"a write logged late": {
			"token-order",
			"1 wrote B token=2; 5 wrote A token=1 at_earliest=0.5",
			CannotTell,
			"may be broken",
		},
		"one worker's requests": {"single-writer", client + ownTurns, Holds, ""},
		"if it stamped them":    {"single-writer", `"clock_uncertainty":"1s";` + ownTurns, CannotTell, ""},
		"two workers in a tick": {
			"token-order",
			"1 wrote B token=2 at_earliest=1; 1 wrote A token=1 at_earliest=1",
			CannotTell,
			"",
		},
		"a transaction's length": {
			"bounded-hold", `"max_hold":"5s"; 3 began A at_earliest=1; 7 ended A`, CannotTell, "from 4s to 6s",
		},
	})
}

func TestAVerdictSaysWhoseTimesItRestsOn(t *testing.T) {
	const writes = "1 wrote A token=1 expected=1 version=2; 2 wrote B token=2 expected=2 version=3"
	for header, want := range map[string]string{
		`"clock":"db"`:          "times that clients may have stamped (2 lines, the first at a:2)",
		`"stamped_by":"client"`: "token-order rests on times that clients stamped",
		`"logged_within":"1ms"`: "intervals that clients stamped",
		`"stamped_by":"server"`: "",
	} {
		r := mustCheck(t, Options{}, short(header+";"+writes))
		notes := strings.Join(r.Notes, "\n")
		if !strings.Contains(notes, want) || strings.Contains(notes, "clients") != (want != "") {
			t.Errorf("%s: got %q, want %q", header, notes, want)
		}
		if findingOn(r, "token-order").ClientTimes != (want != "") || findingOn(r, "one-commit-per-version").ClientTimes {
			t.Errorf("%s: got %+v", header, r.Findings)
		}
	}
}

func TestLookalikes(t *testing.T) {
	const listed = `"resources":[{"name":"a"},{"name":"A"},{"name":"b","aliases":["old"]}]`
	for _, c := range []struct {
		header string
		names  []string
		alike  bool
	}{
		{"", []string{"orders/1", "orders/1 "}, true},
		{"", []string{"orders/1", "Orders/1", "\torders / 1"}, true},
		{"", []string{"caf\u00e9", "cafe\u0301"}, true},
		{"", []string{"a b", "a\u00a0b", "a\u200bb", "\uff41b"}, true},
		{"", []string{"stra\u00dfe", "STRASSE"}, true},
		{listed, []string{"b", "OLD"}, true},
		{listed, []string{"a", "A"}, false},
		{listed, []string{"b", "old"}, false},
		{"", []string{"orders/1", "orders/10", "orders-1", "caf\u00e9", "cafe"}, false},
	} {
		log := ""
		if c.header != "" {
			log = short(c.header)
		}
		for i, name := range c.names {
			log += fmt.Sprintf(`{"at":%d,"event":"wrote","resource":%q}`+"\n", i, name)
		}
		for _, size := range []int{1, 100} {
			r := mustCheckInBatches(t, size, Options{}, log)
			noted := slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, "judged apart") })
			if noted != c.alike || !reflect.DeepEqual(r.Lookalikes, either(c.alike, [][]string{c.names}, nil)) {
				t.Errorf("%q in batches of %d: got %q and %q", c.names, size, r.Lookalikes, r.Notes)
			}
		}
	}
	got := quoteName("cafe\u0301") + quoteName("caf\u00e9")
	if got != `"cafe\u0301""café"` {
		t.Errorf("two forms of one name are shown as %s", got)
	}
}

func victimsOf(r *Result) []string {
	var all []string
	for _, resource := range r.Affected {
		for _, e := range resource.Events {
			s := fmt.Sprint(resource.Resource, " ", e.Place, " ", e.Broken, e.Suspected)
			if e.Replaced != nil {
				s += " over " + e.Replaced.Place.String()
			}
			all = append(all, s)
		}
	}
	return all
}

func TestEveryVictimIsListed(t *testing.T) {
	for script, want := range map[string][]string{
		"1 wrote B token=3 resource=s; 2 wrote A token=1 resource=s; 3 wrote B token=3 resource=r; 4 wrote A token=1 resource=r;" +
			"5 wrote C token=2 resource=s; 6 wrote B token=3 resource=ok; 7 wrote B token=3 resource=t;" +
			"8 wrote A token=1 resource=t at_earliest=6": {
			"s a:2 [token-order] [] over a:1", "s a:5 [token-order] [] over a:2",
			"r a:4 [token-order] [] over a:3", "t a:8 [] [token-order]",
		},
		"1 assigned A intent=x resource=r; 2 assigned B intent=y resource=s; 3 assigned C intent=z resource=t;" +
			"4 finished B intent=y outcome=unknown; 9 settled": {"r a:1 [progress] []", "t a:3 [progress] []"},
		"1 wrote A token=1; 2 wrote B token=2": nil,
	} {
		got := victimsOf(mustCheck(t, Options{}, short(script)))
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", script, got, want)
		}
	}
}

func TestAFullListSaysWhatItLeavesOff(t *testing.T) {
	r := mustCheck(t, Options{}, short("1 wrote B token=2; 2 wrote A token=1; 3 wrote A token=1"))
	found := victims{}
	found.add("token-order", witness{gravity: violated, event: r.events[1]})
	found.add("token-order", witness{gravity: suspected, event: r.events[2]})
	list := affectedList{suspected: maxAffected}
	list.add(found, func(*event) *event { return nil })
	events := list.sorted()[0].Events
	if len(events) != 1 || len(events[0].Broken) != 1 || list.leftOff != 1 {
		t.Errorf("listed %+v and left off %d; suspects must not crowd out a sure victim", events, list.leftOff)
	}
}

func TestAskingForWhatAHistoryCanSettleGivesAVerdict(t *testing.T) {
	log := short(turnOfB + "5 granted A ttl=2" + writeOfA)
	first := mustCheck(t, Options{}, log)
	second := mustCheck(t, Options{Invariants: CanSettle(first)}, log)
	if first.Verdict != sim.Inconclusive || second.Verdict != sim.Holds || len(CanSettle(first)) != 4 {
		t.Errorf("%s, and then %s with %v", first.Verdict, second.Verdict, CanSettle(first))
	}
}
