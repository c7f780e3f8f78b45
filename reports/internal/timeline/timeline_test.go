package timeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	ht "github.com/fencesim/fencesim/internal/tests/historytest"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

func spans(h *history.History, kinds ...BarKind) (list []string) {
	for _, b := range New(h, nil, 0, 8).Bars {
		if slices.Contains(kinds, b.Kind) {
			list = append(
				list,
				fmt.Sprintf("%s %s %v-%v", h.Setup.Actors[b.Actor].Name, b.Kind, h.Events[b.From].At, b.Until),
			)
		}
	}
	return list
}

func whole(h *history.History) *Drawing {
	return New(h, nil, 0, 8).Draw(View{To: len(h.Events), Messages: true})
}

func TestAZombieIsTheGapBetweenBeliefAndHolding(t *testing.T) {
	want := []string{
		"A holds 50ms-30.05s",
		"B holds 30.1s-34.3s",
		"A believes 100ms-1m30.3s",
		"B believes 30.15s-34.25s",
		"A zombie 30.05s-1m30.3s",
	}
	if diff := cmp.Diff(want, spans(&ht.New().Zombie(0).History, Holds, Believes, Zombie)); diff != "" {
		t.Error(diff)
	}
}

func TestAForgottenGrantHoldsUntilItsDeadline(t *testing.T) {
	b := ht.New()
	b.Claim(ht.A)
	b.Add(ht.A, history.Event{Kind: history.Forgotten})
	b.Now = time.Minute
	b.Add(ht.A, history.Event{Kind: history.LetGo})
	got := New(&b.History, nil, 0, 8).Bars
	if holds, zombie := got[1], got[len(got)-1]; holds.Until != ht.Hop+ht.TTL || zombie.Label != "zombie for 29.95s" {
		t.Errorf("%+v", got)
	}
}

func TestAFaultOfUnknownLengthEndsWhenItsWorkerMoves(t *testing.T) {
	b := ht.New()
	b.Claim(ht.A)
	b.Add(ht.A, history.Event{Kind: history.Struck, Fault: history.Stall})
	b.Now += time.Second
	b.Send(ht.A, ht.Coordinator, history.RenewRequest, 0)
	b.Now = 9 * time.Second
	b.Commit(ht.A, 0)
	if diff := cmp.Diff([]string{"A fault 200ms-9s"}, spans(&b.History, Hindered)); diff != "" {
		t.Error(diff)
	}
}

func TestALongPauseAndAShortRaceAreBothReadable(t *testing.T) {
	b := ht.New()
	b.Claim(ht.A)
	b.Claim(ht.B)
	b.Add(ht.A, history.Event{Kind: history.Struck, Fault: history.LeaseExpiry, Until: b.Now + 90*time.Second})
	b.Now += 90 * time.Second
	b.Arrive(ht.A, 0)
	b.Now += 2 * time.Millisecond
	b.Arrive(ht.B, 0)
	d := whole(&b.History)
	if race := d.X[len(d.X)-1] - d.X[len(d.X)-2]; race < labelWidth("A writes v8") || d.Width > 700 {
		t.Errorf("the race is %dpx wide, and the whole %dpx", race, d.Width)
	}
	svg := d.SVG("", "", nil)
	for _, label := range []string{">paused 90s<", ">+90s<", ">90.4s<", ">90.402s<", ">A writes v8<", ">B writes v9<"} {
		if !strings.Contains(svg, label) {
			t.Errorf("no %s", label)
		}
	}
}

func TestLabelsNeverOverlap(t *testing.T) {
	d := whole(&ht.New().Zombie(0).Zombie(fence.StaleToken).History)
	ends := map[int]int{}
	for _, s := range d.Shapes {
		if s.Text == "" || s.Form != Symbol && s.Form != Rule {
			continue
		}
		half := labelWidth(s.Text) / 2
		if s.X0-half < ends[s.Y0] || s.X0+half > d.Width {
			t.Errorf("%+v has no room", s)
		}
		ends[s.Y0] = s.X0 + half
	}
	if len(ends) < 4 {
		t.Errorf("labels are in %d rows", len(ends))
	}
}

func TestFaultyMessagesAreMarkedEvenWhenOthersAreLeftOut(t *testing.T) {
	b := ht.New()
	b.Claim(ht.A)
	b.Send(ht.A, ht.Target, history.ReadRequest, history.Lost)
	b.Send(ht.A, ht.Target, history.ReadRequest, history.Copy)
	// A script holds this one back, so it does not say when it arrives.
	b.Add(ht.A, history.Event{Kind: history.Sent, Peer: ht.Target, Site: history.CommitRequest, Flags: history.Late})
	b.Now += time.Minute
	b.Arrive(ht.A, 0)
	b.Send(ht.A, ht.Target, history.CommitRequest, history.Reply)
	b.Now += time.Minute
	b.Finish(ht.A, history.OutcomeCommitted)
	d := New(&b.History, nil, 0, 8).Draw(View{To: len(b.Events)})
	arrows := slices.DeleteFunc(d.Shapes, func(s Shape) bool { return s.Form != Arrow })
	if len(arrows) != 3 || arrows[0].Class != "lost" || arrows[1].Class != "copy" || arrows[2].Class != "late" {
		t.Fatalf("%+v", arrows)
	}
	if short := d.X[b.Last(history.Wrote)] - arrows[2].X1; short < 0 || short > 8 {
		t.Errorf("the late commit ends %dpx before its write", short)
	}
}

func TestEachStepKnowsTheOwnerVersionEnvelopeAndRefusal(t *testing.T) {
	b := ht.New().Zombie(fence.StaleReadGeneration)
	var steps []Step
	for _, s := range New(&b.History, nil, 0, 8).Steps(nil) {
		steps = append(steps, s)
	}
	for event, want := range map[int]Step{
		b.Last(history.Read): {
			Lane: 2, Resource: "orders/4412", Owner: "B", Believers: "A and B", Zombie: true, Version: "7", Generation: "4",
			Envelope: "intent 2, generation 4, release r1", Refusal: None,
		},
		b.Last(history.Refused): {
			Lane: 2, Resource: "orders/4412", Owner: Nobody, Believers: "A", Zombie: true, Version: "7", Generation: "4",
			Envelope: "intent 1, generation 3, expects version 7, release r1", Refusal: "stale_read_generation",
		},
	} {
		if diff := cmp.Diff(want, steps[event]); diff != "" {
			t.Error(diff)
		}
	}
}

func TestStatusesDifferInShapeAndWord(t *testing.T) {
	seen := map[string]bool{}
	for _, o := range []history.Outcome{history.OutcomeWaiting, history.OutcomeConflict, history.OutcomeStaleOwner, history.OutcomeUnknown, history.OutcomeCommitted} {
		glyph, word := status(&history.Event{Kind: history.Finished, Outcome: o})
		if seen[glyph.Rune()] || seen[word] || !strings.Contains(Defs, `id="g-`+string(glyph)+`"`) {
			t.Errorf("%s is shown as %s %s", o, glyph, word)
		}
		seen[glyph.Rune()], seen[word] = true, true
	}
}

func TestTheActorsNearestTheFocusKeepTheirLanes(t *testing.T) {
	b := ht.New()
	for i := range 100 {
		b.Setup.Actors = append(b.Setup.Actors, history.ActorInfo{Name: fmt.Sprint("W", i)})
		b.Events = append(b.Events, history.Event{Kind: history.Assigned, Actor: history.Actor(4 + i)})
	}
	b.Zombie(0)
	tl := New(&b.History, nil, b.Last(history.Wrote), 4)
	var names []string
	for _, l := range tl.Lanes {
		names = append(names, l.Name)
	}
	if got := strings.Join(names, " "); got != "A coordinator target B" || tl.Hidden != 100 {
		t.Errorf("%s, and %d hidden", got, tl.Hidden)
	}
}

func TestTextLanesAlignAndFit(t *testing.T) {
	b := ht.New().Zombie(0)
	b.Setup.Actors[ht.A].Name = "注文の作業者"
	var rows []Moment
	for i := range b.Events {
		rows = append(rows, Moment{i, "0s"})
	}
	for _, width := range []int{0, 60} {
		p := term.Page{Width: width}
		New(&b.History, nil, 0, 8).Text(&p, rows)
		lines := strings.Split(p.String(), "\n")[:len(rows)+1]
		column := term.Width(strings.TrimSuffix(lines[0], "B"))
		for _, line := range lines[1:] {
			last := strings.LastIndexAny(line, "│░")
			if term.Width(line[:last]) != column || width > 0 && term.Width(line) > width {
				t.Fatalf("at width %d:\n%s", width, p.String())
			}
		}
	}
}

func TestLongNamesAreToldApart(t *testing.T) {
	for _, c := range []struct{ names, want []string }{
		{
			[]string{"orders-worker-7d9f8b6c5-x2k4q", "orders-worker-7d9f8b6c5-m8zt1", "coordinator"},
			[]string{"orders…-x2k4q", "orders…-m8zt1", "coordinator"},
		},
		{
			[]string{"orders-worker-0.orders.svc.local", "orders-worker-1.orders.svc.local"},
			[]string{"…0.orders.sv…", "…1.orders.sv…"},
		},
		{
			[]string{"orders-a-of-the-long-kind-1.local.net", "orders-a-of-the-long-kind-2.local.net", "orders-b.local.net"},
			[]string{"…a-of-the-…#1", "…a-of-the-…#2", "…b.local.net"},
		},
	} {
		if diff := cmp.Diff(c.want, abridgeAll(c.names, nameWidth)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCodeWhoseGrantsAreUnseenHasNoOwnerToShow(t *testing.T) {
	b := ht.New().Zombie(0)
	b.Events = slices.DeleteFunc(b.Events, func(e history.Event) bool { return e.Kind <= history.Forgotten })
	for i, s := range New(&b.History, nil, 0, 8).Steps(nil) {
		if s.Owner != NotRecorded || s.Zombie {
			t.Fatalf("event %d: %+v", i, s)
		}
	}
}
