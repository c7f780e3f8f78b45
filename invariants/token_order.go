package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// TokenOrder requires that a lower token never overwrites a higher accepted one.
const TokenOrder Name = "token-order"

var tokenOrder = Checker{
	Name: string(TokenOrder),
	On:   onCommit(),
	Check: func(f *monitor.Facts, e *history.Event) string {
		highest := f.Record(e.Resource, e.Target).Accepted
		if e.Token == 0 || e.Token >= highest {
			return ""
		}
		return fmt.Sprintf("%s wrote %s with token %d after token %d had been accepted there.",
			f.Name(e.Actor), f.Place(e), e.Token, highest)
	},
}
