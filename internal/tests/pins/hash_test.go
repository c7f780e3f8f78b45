package pins

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/fencesim/fencesim/sim/history"
)

// hashOf covers every released field of the histories, which a digest does not.
// It names the fields one by one, so that a new field leaves it as it is.
func hashOf(histories ...*history.History) string {
	sum := sha256.New()
	for _, h := range histories {
		writeSetup(sum, &h.Setup)
		for _, e := range h.Events {
			fmt.Fprintf(sum, "event %d\n", []int64{
				int64(e.At), int64(e.Until), int64(e.Token), int64(e.Version), e.Value, int64(e.Expected),
				int64(e.Actor), int64(e.Intent), int64(e.Resource), int64(e.Key), int64(e.Grant),
				int64(e.Stamp), int64(e.Basis), int64(e.Peer), int64(e.Text), int64(e.Refusal), int64(e.Target),
				int64(e.Kind), int64(e.State), int64(e.Outcome), int64(e.Fault), int64(e.Site), int64(e.Flags),
			})
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

func writeSetup(w io.Writer, s *history.Setup) {
	fmt.Fprintf(w, "setup %q %q %d %d\n", s.Keys, s.Texts, s.RetryBudget, s.MaxHold)
	for _, a := range s.Actors {
		fmt.Fprintf(w, "actor %q %d %q %q %d %t %t %t\n",
			a.Name, a.Role, a.Workflow, a.Release, a.Steps, a.Tokens, a.Versions, a.Effects)
	}
	for _, r := range s.Resources {
		fmt.Fprintf(w, "resource %q %q %q %d %d %d %d %d %d %t %t\n",
			r.Name, r.Class, r.Labels, r.Value, r.Version, r.Generation, r.HighestToken, r.Min, r.Max, r.HasMin, r.HasMax)
	}
	for _, t := range s.Targets {
		fmt.Fprintf(w, "target %q %d %t %t %t\n", t.Name, t.Actor, t.Remote, t.Fenced, t.Replicated)
		for _, refusal := range slices.Sorted(maps.Keys(t.Codes)) {
			fmt.Fprintf(w, "code %d %q\n", refusal, t.Codes[refusal])
		}
	}
}
