package sizing

import (
	"errors"
	"fmt"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// sqsCap counts from the receipt of a message, however often its visibility timeout is extended.
const sqsCap = 12 * time.Hour

func (q Question) validateSQS() error {
	switch {
	case q.TTL%time.Second != 0 || q.TTL > sqsCap:
		return errors.New("--ttl must be whole seconds and at most 12h, as SQS takes a visibility timeout")
	case q.ReapEvery > 0:
		return errors.New("SQS has no reaper: a message is visible again at its deadline; drop --reap-every")
	}
	return nil
}

// duplicates is the mean number of further deliveries of a message. It is delivered again each time that a visibility
// timeout passes, until its first consumer deletes it, provided that the later ones are no quicker.
func (m *model) duplicates() Interval[float64] {
	timeout := m.q.deadline(m.q.TTL)
	sum := func(hold law) float64 {
		var total float64
		for t := timeout; t <= float64(sqsCap); t += timeout {
			chance := hold.over(t)
			if chance <= total*1e-12 {
				break
			}
			total += chance
		}
		return tidy(total)
	}
	return Interval[float64]{sum(m.fast), sum(m.slow)}
}

// JudgeCap judges task durations against the 12 hours after which SQS delivers a message again, however often its
// timeout was extended. It sets r.Cap, and r.Verdict becomes the worse of the two. It is for a renewed lease on SQS.
func (r *Result) JudgeCap(tasks Durations) error {
	q := r.Question
	if q.System != SQS || q.RenewEvery == 0 {
		return errors.New("only a renewed lease on SQS has a cap")
	}
	fixed := Question{TTL: sqsCap, Risk: q.Risk, Slowdown: q.Slowdown, Tolerance: q.Tolerance}.withDefaults()
	capped, _, err := judge(fixed, tasks, 0)
	if err != nil {
		return err
	}
	r.Cap = capped
	if capped.Verdict == Enough {
		return nil
	}
	r.Tolerated = capped.Tolerated && (r.Tolerated || r.Verdict == Enough)
	if capped.Verdict == TooShort {
		// No length of timeout helps.
		r.Recommended = nil
		r.Safest = nil
	}
	if capped.Verdict.severity() > r.Verdict.severity() {
		r.Verdict = capped.Verdict
		r.Reason = fmt.Sprintf(
			"SQS stops extending a visibility timeout after %s, and %s",
			text.Duration(sqsCap),
			capped.Reason,
		)
	}
	return nil
}
