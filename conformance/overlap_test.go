package conformance

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// A model takes each request as one step. These tests send requests that overlap, to see whether the server does.

const rivals, rounds = 8, 20

// atOnce makes all the rivals' attempts at the same moment, and counts those that succeed.
func atOnce(attempt func(rival int) bool) (winners int) {
	var all sync.WaitGroup
	start, won := make(chan struct{}), make([]bool, rivals)
	for rival := range rivals {
		all.Go(func() {
			<-start
			won[rival] = attempt(rival)
		})
	}
	close(start)
	all.Wait()
	return len(slices.DeleteFunc(won, func(ok bool) bool { return !ok }))
}

// overlappingWrites gives, for each round, how many writes against one tag were accepted.
func overlappingWrites(target records, token uint64) (accepted []int) {
	for round := range rounds {
		_, tag, _ := target.read(0, token)
		accepted = append(accepted, atOnce(func(rival int) bool {
			return target.write(0, token, tag, int64(round*rivals+rival+1)) == ""
		}))
	}
	return accepted
}

func (r rig) acceptsOneOfOverlappingWrites(t *testing.T, name string) {
	t.Run("overlapping writes/"+name, func(t *testing.T) {
		coordinator, target := r.open(t, design(t, r.design))
		g, _ := coordinator.claim(0, 0, long)
		if accepted := overlappingWrites(target, g.token); slices.Min(accepted) != 1 || slices.Max(accepted) != 1 {
			t.Errorf("the writes accepted in each round were %v, and the model accepts one", accepted)
		}
	})
}

// grantsOneOfOverlappingClaims is given a way to make another client of the same locks.
func (r rig) grantsOneOfOverlappingClaims(t *testing.T, another func(*testing.T, locks) locks) {
	t.Run("overlapping claims", func(t *testing.T) {
		first, _ := r.open(t, design(t, r.design))
		var clients [rivals]locks
		for rival := range clients {
			clients[rival] = another(t, first)
		}
		for round := range rounds {
			var grants [rivals]*grant
			granted := atOnce(func(rival int) bool {
				g, ok := clients[rival].claim(0, 0, long)
				if ok {
					grants[rival] = g
				}
				return ok
			})
			if granted != 1 {
				t.Fatalf("in round %d, %d claims were granted, and the model grants one", round, granted)
			}
			winner := slices.IndexFunc(grants[:], func(g *grant) bool { return g != nil })
			clients[winner].release(grants[winner])
		}
	})
}

// differsAsTheReportSays checks the two ways in which Apache httpd is weaker than the model's default.
func differsAsTheReportSays(t *testing.T, s *spec.Scenario) {
	notes := strings.Join(systems.Notes(s), " ")
	_, target := openHTTP(t, s)

	// Whether two are accepted in a given round is up to the server's threads, so that is logged and not required.
	accepted := overlappingWrites(target, 0)
	t.Logf("the writes accepted in each round were %v", accepted)
	if slices.Min(accepted) < 1 {
		t.Error("a round had no winner")
	}
	if slices.Max(accepted) > 1 && !strings.Contains(notes, "checks If-Match and writes in one step") {
		t.Errorf("overlapping writes were accepted, and the report says only: %s", notes)
	}

	files := target.(*dav)
	response, _ := files.do(http.MethodPut, files.path(0), []byte("1"))
	if response.StatusCode/100 != 2 || !strings.Contains(notes, "a PUT with no If-Match") {
		t.Errorf("a PUT with no If-Match got %s, and the report says: %s", response.Status, notes)
	}
}
