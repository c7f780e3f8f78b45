package invariants_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// example is a small history, and what one checker must make of it.
type example struct {
	name string
	// events are parted by semicolons, and each is "KIND ACTOR key=value ...",
	// with the keys of a history file. They are a second apart unless they give "at".
	// The one that breaks the invariant, if any, starts with "!".
	events string
	// why is part of the checker's sentence.
	why   string
	setup func(*history.Setup)
}

const cast = `{"format":1,"setup":{"actors":[{"name":"A","role":"worker","release":"v1"},{"name":"B","role":"worker","release":"v1"},{"name":"mail","role":"service"}],` +
	`"resources":[{"name":"r"},{"name":"s"}],"keys":["r","s","R"],"targets":[{"name":"db","actor":"mail"},{"name":"cache","actor":"mail"}]}}`

func (x example) history(t *testing.T) (h *history.History, breaks int) {
	t.Helper()
	file, breaks := cast+"\n", -1
	for i, event := range strings.Split(x.events, ";") {
		event, marked := strings.CutPrefix(strings.TrimSpace(event), "!")
		if marked {
			breaks = i
		}
		words := strings.Fields(event)
		file += fmt.Sprintf(`{"event":%q`, words[0])
		if !strings.Contains(event, " at=") {
			file += fmt.Sprintf(`,"at":%d`, i)
		}
		for _, word := range words[1:] {
			switch key, value, ok := strings.Cut(word, "="); {
			case ok:
				file += fmt.Sprintf(`,%q:%q`, key, value)
			case len(word) == 1:
				file += fmt.Sprintf(`,"actor":%q`, word)
			default:
				file += fmt.Sprintf(`,%q:true`, word)
			}
		}
		file += "}\n"
	}
	var log histfile.Log
	err := log.Read(x.name, strings.NewReader(file))
	var lines []histfile.Line
	if err == nil {
		lines, err = log.Lines()
	}
	if err == nil {
		h, err = log.Files[0].Simulated(lines)
	}
	if err != nil || len(log.Ignored) > 0 {
		t.Fatal(err, log.Ignored)
	}
	if x.setup != nil {
		x.setup(&h.Setup)
	}
	return h, breaks
}

func judge(t *testing.T, name invariants.Name, examples []example) {
	t.Helper()
	for _, x := range examples {
		t.Run(x.name, func(t *testing.T) {
			h, breaks := x.history(t)
			found := invariants.Check(h, []invariants.Name{name})
			switch {
			case breaks < 0 && len(found) > 0:
				t.Errorf("it must hold, but event %d broke it: %s", found[0].Event, found[0].Why)
			case breaks >= 0 && len(found) != 1:
				t.Errorf("event %d must break it, but got %v", breaks, found)
			case breaks >= 0 && (found[0].Event != breaks || found[0].Invariant != name || !strings.Contains(found[0].Why, x.why)):
				t.Errorf("got %+v, want event %d and %q", found[0], breaks, x.why)
			}
		})
	}
}

func remote(s *history.Setup)     { s.Targets[0].Remote, s.Targets[1].Remote = true, true }
func replicated(s *history.Setup) { s.Targets[0].Replicated = true }
func twoSteps(s *history.Setup)   { s.Actors[0].Steps = 2 }
func effects(s *history.Setup)    { s.Actors[0].Effects = true }
func contract(s *history.Setup)   { s.Actors[0].Tokens, s.Actors[0].Versions = true, true }
func twoTries(s *history.Setup)   { s.RetryBudget = 2 }
func maxHold(s *history.Setup)    { s.MaxHold = 5 * time.Second }

func TestCheckReportsEachInvariantOnceAndInOrder(t *testing.T) {
	h, _ := example{
		events: "wrote A intent=1 token=2 stamp=1; wrote B intent=2 token=1 stamp=2 basis=1; wrote B intent=3 token=1; granted A grant=1; granted B grant=2",
	}.history(
		t,
	)
	var got []string
	for _, v := range invariants.Check(h, []invariants.Name{invariants.SingleWriter, invariants.TokenOrder, invariants.NoLostUpdate}) {
		got = append(got, fmt.Sprint(v.Invariant, "@", v.Event))
	}
	if want := "[token-order@1 no-lost-update@2 single-writer@4]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
