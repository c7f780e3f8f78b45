package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// OneCommitPerVersion requires that at most one commit is accepted against each version.
const OneCommitPerVersion Name = "one-commit-per-version"

var oneCommitPerVersion = Checker{
	Name: string(OneCommitPerVersion),
	On:   onCommit(),
	Check: func(f *monitor.Facts, e *history.Event) string {
		if e.Flags&history.HasExpected == 0 {
			return ""
		}
		first, taken := f.CommittedAgainst(f.Record(e.Resource, e.Target), e.Expected)
		if !taken {
			return ""
		}
		return fmt.Sprintf("%s's commit was accepted against version %d of %s, as a commit by %s already had been.",
			f.Name(e.Actor), e.Expected, f.Place(e), f.Name(first))
	},
}
