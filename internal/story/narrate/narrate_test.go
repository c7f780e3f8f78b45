package narrate

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	ht "github.com/fencesim/fencesim/internal/tests/historytest"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

func told(lines []Line) (list []string) {
	for _, l := range lines {
		list = append(list, Time(l.At)+" "+l.Text)
	}
	return list
}

func TestTheZombieWrite(t *testing.T) {
	b := ht.New().Zombie(0)
	want := []string{
		"0.05s A is granted orders/4412 with generation 3, on a 30s lease.",
		"0.15s A reads orders/4412 at version 7.",
		"0.2s A starts a call that takes 90s, and outlasts its lease.",
		"30.05s A's lease lapses, and the coordinator reclaims orders/4412.",
		"30.1s B is granted orders/4412 with generation 4, on a 30s lease.",
		"30.2s B reads orders/4412 at version 7.",
		"34.35s B has nothing to write, and finishes.",
		"90.25s A's write lands (generation 3, expecting version 7): orders/4412 is now at version 8.",
	}
	if diff := cmp.Diff(want, told(Story(&b.History, b.Last(history.Wrote)))); diff != "" {
		t.Error(diff)
	}
}

func TestADelayedCommitIsShortToo(t *testing.T) {
	b := ht.New()
	b.Claim(ht.A)
	b.Add(
		ht.A,
		history.Event{Kind: history.Struck, Fault: history.Delay, Site: history.CommitRequest, Until: b.Now + time.Minute},
	)
	for range 20 {
		b.Now += time.Second
		b.Add(ht.A, history.Event{Kind: history.Renewed})
		b.Add(ht.A, history.Event{Kind: history.TimedOut, Site: history.CommitRequest})
		b.Add(ht.B, history.Event{Kind: history.TimedOut, Site: history.ClaimRequest})
	}
	b.Enter(ht.A, history.ReconciliationRequired)
	b.Add(ht.A, history.Event{Kind: history.Read, Flags: history.Verifying})
	b.Finish(ht.A, history.OutcomeUnknown)
	b.Claim(ht.B)
	b.Finish(ht.B, history.OutcomeSkipped)
	b.Arrive(ht.A, 0)
	story := told(Story(&b.History, -1))
	all := strings.Join(story, "\n")
	if len(story) > 12 || !strings.Contains(all, "A's commit is delayed") || !strings.Contains(all, "A releases") ||
		strings.Count(all, "times out") != 1 {
		t.Errorf("%d lines:\n%s", len(story), all)
	}
}

func TestARefusalGivesItsReasonsInOrderWithTheSystemsCodes(t *testing.T) {
	b := ht.New().Zombie(fence.StaleToken | fence.VersionConflict)
	b.Setup.Targets[0].Remote = true
	b.Setup.Targets[0].Codes = map[fence.Refusal]string{fence.VersionConflict: "412"}
	story := Story(&b.History, -1)
	want := []string{
		"90.25s A's write (token 3, expecting version 7) is refused: version_conflict (412), then stale_token.",
		"90.3s A learns that its grant is dead, and records STALE_OWNER.",
	}
	if diff := cmp.Diff(want, told(story[len(story)-2:])); diff != "" {
		t.Error(diff)
	}
}

func TestAStoryEndsOnTheEventAskedFor(t *testing.T) {
	b := ht.New().Zombie(0)
	for i := range b.Events {
		if story := Story(&b.History, i); story[len(story)-1].Event != i {
			t.Errorf("the story up to %d ends on %d", i, story[len(story)-1].Event)
		}
	}
}

func TestEveryEventHasAHarmlessSentence(t *testing.T) {
	h := &ht.New().History
	h.Setup.Actors[0].Name, h.Setup.Resources[0].Name, h.Setup.Texts = ht.Hostile, ht.Hostile, []string{ht.Hostile}
	for kind := history.Granted; kind <= history.ClockSet; kind++ {
		for n := range uint8(24) {
			e := history.Event{
				Kind:    kind,
				State:   history.State(n),
				Outcome: history.Outcome(n),
				Fault:   history.Fault(n),
				Site:    history.Site(n),
				Flags:   history.Flags(n * 11),
			}
			unknown := e
			unknown.Actor, unknown.Peer, unknown.Resource, unknown.Key, unknown.Target, unknown.Text = 99, -1, 99, 99, 99, 99
			h.Events = append(h.Events, e, unknown)
		}
	}
	for i := range h.Events {
		if s := Sentence(h, i); s != text.Terminal(s) || !strings.HasSuffix(s, ".") || strings.Contains(s, "%!") ||
			strings.Contains(s, ": event ") {
			t.Errorf("%+v: %q", h.Events[i], s)
		}
	}
	if len(Story(h, -1)) == 0 {
		t.Error("no story")
	}
}

func TestTime(t *testing.T) {
	for d, want := range map[time.Duration]string{0: "0s", 30100 * time.Millisecond: "30.1s", 100 * time.Second: "100s", 2 * time.Millisecond: "0.002s", -1500 * time.Millisecond: "-1.5s"} {
		if got := Time(d); got != want {
			t.Errorf("Time(%v) = %s, want %s", d, got, want)
		}
	}
}

func TestHeartbeatsAreMentionedOnlyWhereThereAreSome(t *testing.T) {
	for _, fault := range []history.Fault{history.Stall, history.LeaseExpiry} {
		for _, renews := range []bool{false, true} {
			b := ht.New()
			b.Claim(ht.A)
			b.Add(ht.A, history.Event{Kind: history.Struck, Fault: fault, Until: b.Now + time.Minute})
			b.Add(ht.B, history.Event{Kind: history.Renewed})
			if renews {
				b.Add(ht.A, history.Event{Kind: history.Renewed})
			}
			if got := Sentence(&b.History, b.Last(history.Struck)); strings.Contains(got, "heartbeats") != renews {
				t.Errorf("with renewals %t: %s", renews, got)
			}
		}
	}
}

func TestALockThatIsTakenBackHasNotLapsed(t *testing.T) {
	b := ht.New()
	b.Claim(ht.A)
	b.Events[b.Last(history.Granted)].Until = fence.Forever
	b.Add(ht.A, history.Event{Kind: history.Reclaimed})
	if got := Sentence(&b.History, len(b.Events)-1); got != "The coordinator takes orders/4412 back from A." {
		t.Error(got)
	}
}

func TestAPassIsExplainedByWhatHadBroken(t *testing.T) {
	b := ht.New()
	b.Claim(ht.A)
	if got := Uneventful(&b.History, "honest-outcome"); !strings.Contains(got, "reported") || strings.Contains(got, "lease") {
		t.Error(got)
	}
}
