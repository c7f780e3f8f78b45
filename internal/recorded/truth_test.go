package recorded

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// chaos makes a true history of three workers around one record, in which a
// coordinator, a target and the workers each misbehave now and then.
func chaos(r *rand.Rand) *history.History {
	h := &history.History{Setup: history.Setup{
		Actors:    []history.ActorInfo{{Name: "A"}, {Name: "B"}, {Name: "C"}},
		Resources: []history.ResourceInfo{{Name: "r", Version: 1}}, Keys: []string{"r"},
		Targets:     []history.TargetInfo{{Name: "db", Remote: r.IntN(2) == 0}},
		RetryBudget: 2, MaxHold: 9 * time.Second,
	}}
	type worker struct {
		step int
		e    history.Event
		live bool
		ok   bool
	}
	var (
		workers        [3]worker
		now            time.Duration
		next           history.Event
		state, earlier = history.Event{Version: 1}, history.Event{Version: 1}
		rare           = func() bool { return r.IntN(12) == 0 }
		careless       = r.IntN(3) == 0
	)
	emit := func(e history.Event, kind history.Kind) {
		now += time.Duration(1+r.IntN(2000)) * time.Millisecond
		e.At, e.Kind = now, kind
		if kind != history.Wrote && kind != history.Refused {
			e.Flags, e.Expected, e.Basis = 0, 0, 0
		}
		if kind < history.Read || kind > history.Refused {
			e.Version, e.Stamp = 0, 0
		}
		if kind == history.Granted {
			e.Until = fence.Forever
		}
		h.Events = append(h.Events, e)
	}
	enter := func(e history.Event, s history.State) { e.State = s; emit(e, history.Entered) }
	for range 10 + r.IntN(40) {
		a := r.IntN(3)
		w := &workers[a]
		switch w.step {
		case 0:
			if holder := slices.IndexFunc(workers[:], func(w worker) bool { return w.live }); holder >= 0 && !rare() {
				if r.IntN(4) == 0 {
					workers[holder].live = false
					emit(workers[holder].e, history.Reclaimed)
				}
				continue
			}
			next.Grant, next.Token, next.Intent = next.Grant+1, next.Token+1, next.Intent+1
			w.e, w.live = next, true
			w.e.Actor = history.Actor(a)
			emit(w.e, history.Assigned)
			emit(w.e, history.Granted)
		case 1:
			shown := state
			if rare() {
				shown = earlier
			}
			w.e.Version, w.e.Stamp = shown.Version, shown.Stamp
			emit(w.e, history.Read)
			w.e.Expected, w.e.Basis, w.e.Flags = shown.Version, shown.Stamp, history.HasExpected
			emit(w.e, history.Began)
			emit(w.e, history.WorkBegan)
		case 2:
			emit(w.e, history.WorkEnded)
			emit(w.e, history.Ended)
			w.ok = false
		case 3:
			enter(w.e, history.Committing)
			e := w.e
			if e.Expected != state.Version {
				e.Refusal |= fence.VersionConflict
			}
			if e.Token < state.Token || rare() {
				e.Refusal |= fence.StaleToken
			}
			if !w.live {
				e.Refusal |= fence.StaleReadGeneration
			}
			if e.Refusal == 0 || careless {
				earlier, state.Version, state.Stamp, state.Token = state, state.Version+1, state.Stamp+1, max(
					state.Token,
					e.Token,
				)
				e.Refusal, e.Version, e.Stamp, w.ok = 0, state.Version, state.Stamp, true
				emit(e, history.Wrote)
			} else {
				e.Site, e.Version, e.Stamp = history.CommitRequest, state.Version, state.Stamp
				emit(e, history.Refused)
				if emit(e, history.Told); e.Refusal.Stale() {
					enter(w.e, history.StaleOwner)
				}
			}
			if r.IntN(6) == 0 {
				continue
			}
		case 4:
			if w.live {
				w.live = false
				emit(w.e, history.Released)
			} else {
				refusal := w.e
				refusal.Site = history.ReleaseRequest
				emit(refusal, history.Told)
			}
			w.e.Outcome = either(w.ok != rare(), history.OutcomeCommitted, history.OutcomeFailed)
			emit(w.e, history.Finished)
		}
		w.step = (w.step + 1) % 5
	}
	if rare() {
		emit(history.Event{}, history.Settled)
	}
	return h
}

// logOf writes a true history as logs would show it: each time out by up to u,
// some keys never written and others lost here and there, the lines in any order.
// If late is set, some lines give an interval, and are stamped up to ten seconds after their events.
func logOf(t *testing.T, r *rand.Rand, h *history.History, u time.Duration, lossy, late bool) string {
	t.Helper()
	placement := either(h.Setup.Targets[0].Remote, "remote", "colocated")
	optional := []string{"grant", "token", "stamp", "basis", "version", "expected", "intent"}
	never, sometimes, clocks := map[string]bool{}, map[string]bool{}, r.IntN(3) == 0
	if lossy {
		for _, key := range optional {
			never[key], sometimes[key] = r.IntN(4) == 0, r.IntN(8) == 0
		}
		placement = either(r.IntN(3) == 0, "", placement)
	}
	jitter := func() time.Duration { return time.Duration(r.Int64N(int64(2*u+1))) - u }
	offsets := []time.Duration{jitter(), jitter()}
	var lines []string
	for _, e := range histfile.Events(h) {
		raw, err := json.Marshal(e)
		var line map[string]any
		if err != nil || json.Unmarshal(raw, &line) != nil {
			t.Fatal(err)
		}
		// A worker's lines about itself are always stamped by one clock.
		offset := jitter()
		if e.Kind >= history.Assigned && e.Kind <= history.Finished {
			offset = offsets[int((*e.Actor)[0])%2]
		} else if side := either(e.Kind < history.Read, 0, 1); clocks {
			offset, line["clock"] = offsets[side], fmt.Sprint("host", side)
		}
		line["at"] = histfile.Seconds(time.Duration(e.At) + time.Hour + offset)
		if late && r.IntN(4) == 0 {
			at := time.Duration(line["at"].(histfile.Seconds))
			line["at_earliest"] = histfile.Seconds(at - time.Duration(r.IntN(1000))*time.Millisecond)
			line["at"] = histfile.Seconds(at + time.Duration(r.IntN(10_000)>>r.IntN(8))*time.Millisecond)
		}
		for _, key := range optional {
			if never[key] || sometimes[key] && r.IntN(3) == 0 {
				delete(line, key)
			}
		}
		raw, _ = json.Marshal(line)
		lines = append(lines, string(raw))
	}
	r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return fmt.Sprintf(
		`{"format":1,"placement":%q,"clock_uncertainty":"%dms","retry_budget":2,"max_hold":"9s","records":["released","reclaimed","read","wrote","told","finished"]}`+"\n%s",
		placement,
		u.Milliseconds(),
		strings.Join(lines, "\n"),
	)
}

func TestVerdictsNeverContradictTheTruth(t *testing.T) {
	decided := map[invariants.Name]map[Answer]int{}
	for seed := range uint64(*rounds) {
		r := rand.New(rand.NewPCG(seed, 1))
		h := chaos(r)
		truth := invariants.Check(h, invariants.Names())
		u, lossy := []time.Duration{0, 100 * time.Millisecond, time.Second, 5 * time.Second}[seed%4], seed%8 >= 4
		late := seed%24 >= 16
		log := logOf(t, r, h, u, lossy, late)
		result := mustCheck(t, Options{}, log)
		for _, f := range result.Findings {
			broken := slices.ContainsFunc(truth, func(v invariants.Violation) bool { return v.Invariant == f.Invariant })
			// A log that is exact and whole leaves nothing open about these.
			whole := u == 0 && !lossy && !late && slices.Index(invariants.Names(), f.Invariant) < 5
			if f.Answer == Broken && !broken || f.Answer == Holds && broken || whole && f.Answer == CannotTell {
				t.Fatalf("seed %d: %s is %s (%s), and the truth is %v\n%s", seed, f.Invariant, f.Answer, f.Why, truth, log)
			}
			if decided[f.Invariant] == nil {
				decided[f.Invariant] = map[Answer]int{}
			}
			if u > 0 {
				decided[f.Invariant][f.Answer]++
			}
		}
	}
	// "Cannot tell" is never wrong, so make sure that it is not all that was said.
	for _, name := range []invariants.Name{
		invariants.SingleWriter, invariants.NoLostUpdate, invariants.NoStaleApply, invariants.OneCommitPerVersion, invariants.TokenOrder,
		invariants.BoundedRetry, invariants.StaleOwnerStops, invariants.HonestOutcome, invariants.AtMostOnce, invariants.BoundedHold, invariants.ExclusiveWork,
	} {
		if n := decided[name]; n[Holds] == 0 || n[Broken] == 0 || n[CannotTell] == 0 {
			t.Errorf("under uncertain clocks, the answers for %s were %v; want some of each", name, n)
		}
	}
}

// everyViolation lists the events at which each invariant breaks, by the times that logOf gives them.
func everyViolation(h *history.History, names []invariants.Name) []string {
	var all []string
	checkers := invariants.Checkers(names)
	m := monitor.New(&h.Setup, checkers)
	for i := range h.Events {
		m.ClearFindings()
		m.Observe(&h.Events[i])
		for _, f := range m.Findings {
			all = append(all, fmt.Sprint(checkers[f.Checker].Name, " at ", h.Events[i].At+time.Hour))
		}
	}
	slices.Sort(all)
	return all
}

func TestAnExactLogListsEveryVictimAndNoOther(t *testing.T) {
	names := invariants.Names()[:5]
	most := 0
	for seed := range uint64(*rounds / 4) {
		r := rand.New(rand.NewPCG(seed, 2))
		h := chaos(r)
		log := logOf(t, r, h, 0, false, false)
		var got []string
		for _, resource := range mustCheck(t, Options{Invariants: names}, log).Affected {
			for _, e := range resource.Events {
				for _, name := range slices.Concat(e.Broken, e.Suspected) {
					got = append(got, fmt.Sprint(name, " at ", e.At))
				}
			}
		}
		slices.Sort(got)
		want := everyViolation(h, names)
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d:\n got %q\nwant %q\n%s", seed, got, want, log)
		}
		most = max(most, len(want))
	}
	if most < 5 {
		t.Errorf("no history had more than %d violations", most)
	}
}
