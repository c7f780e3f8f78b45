package sizing

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/rate"
	"github.com/fencesim/fencesim/internal/text"
)

// notes returns the cautions that belong with an answer.
func notes(r *Result, s *sample) []string {
	var all []string
	q := r.Question
	if r.Tolerated {
		all = append(all, fmt.Sprintf("This passes, since the lease is not shown to be too short, "+
			"and the upper bound is within the tolerance of %gx.", q.Tolerance))
	}
	if r.Verdict == CannotTell && !r.Expiry.Estimate.Exact() {
		all = append(all, fmt.Sprintf("Some durations are known only as a range. Raw durations, a bucket edge at %s, "+
			"or a timeout longer than the lease would narrow the answer.", text.About(q.overLimit())))
	}
	assumesIndependence := q.Assume == Independent && r.Expiry.Method != Consecutive
	if r.Verdict == Enough && assumesIndependence && len(r.Cases) > 1 && r.Cases[1].Verdict != Enough {
		all = append(all, fmt.Sprintf("This verdict needs the work under one grant to be independent. "+
			"If what slows one attempt slows them all, it is %s (--assume equally-slow).", r.Cases[1].Verdict))
	}
	return slices.Concat(all, batchNotes(r), stallNotes(r), systemNotes(q), sampleNotes(r, s))
}

func batchNotes(r *Result) []string {
	q := r.Question
	var all []string
	if r.Expiry.Method == Consecutive || r.Deciding != nil && r.Deciding.Expiry.Method == Consecutive {
		all = append(all, fmt.Sprintf("Slow tasks follow one another, so those of a batch are not independent. "+
			"The figures are those of runs of %s in the order measured.", text.Count(q.Batch, "task")))
	}
	switch {
	case q.Budget == 0 || q.Batch == 1:
	case q.PerDay > 0:
		all = append(all, fmt.Sprintf("The rate is taken as %s grants a day, each of %s.",
			rate.Day.Number(q.PerDay), text.Count(q.Batch, "task")))
	default:
		all = append(all, fmt.Sprintf("The rate is taken as %s grants a day, one for each %s observed. "+
			"Give another with --rate.", rate.Day.Number(q.observedGrants(r.N)), text.Count(q.Batch, "task")))
	}
	return all
}

func stallNotes(r *Result) []string {
	q := r.Question
	if !q.Stalls {
		return nil
	}
	var all []string
	if q.Budget == 0 {
		all = append(all, "This verdict is about a share of stalls, so logging more harmless pauses makes any lease look "+
			"safer. Judge it by its losses over time, as with --budget 1/month.")
	}
	all = append(all, "Each stall is taken to begin just before a renewal.")
	if q.RoundTrip == 0 {
		all = append(all, "A renewal is taken to need no time. Give a slow one's round trip with --round-trip.")
	}
	return all
}

func systemNotes(q Question) []string {
	switch {
	case q.System == Kubernetes:
		return []string{fmt.Sprintf("client-go makes its last try to renew %s after its first, and then steps down. "+
			"A stall counts as a loss from there, though a rival can take over only later.", text.About(q.lastTry(q.TTL)))}
	case q.System == SQS && q.Stalls:
		return []string{"Each loss is a duplicate delivery. So is each task that takes over 12h, when SQS stops " +
			"extending the timeout; task durations, given beside --stalls, are judged against that."}
	case q.System == SQS:
		return []string{"Each expiry is a duplicate delivery, and SQS allows no timeout over 12h. A standard queue also " +
			"delivers some messages twice whatever the timeout, so the work must be safe to repeat."}
	}
	return nil
}

func sampleNotes(r *Result, s *sample) []string {
	q := r.Question
	switch {
	case s == nil:
		return nil
	case s.n == 0:
		return []string{"The percentiles are taken as exact and lasting. A dashboard's are often interpolated within " +
			"a bucket or averaged over time, and may rest on few tasks."}
	}
	var all []string
	count, at := pileUp(s)
	if count > 0 && float64(at)*q.Slowdown <= float64(r.Deadline) && q.Timeout == 0 {
		all = append(all, fmt.Sprintf("%s pile up at about %s and none is longer, as if a timeout had cut them off. "+
			"If one did, and it will not in future, add --cut-off %[2]s.", text.Count(count, "duration"), text.About(at)))
	}
	deciding := r
	if r.Deciding != nil && r.Deciding.clusters() {
		deciding = r.Deciding.Result
	}
	switch {
	case r.Deciding != nil && !r.Deciding.clusters() && r.clusters():
		all = append(all, "Over all groups together, the slow durations cluster in time.")
	case deciding.clusters():
		all = append(all, fmt.Sprintf("The slow durations cluster in time, so the samples are not independent. The "+
			"bounds are widened to those of a sample %.3g times smaller, and are approximate. They are for the long run: "+
			"a bad hour is far worse, and --by hour judges each.", deciding.Timeline.DesignEffect))
	case r.Expiry.Method == Consecutive:
		all = append(all, "The bounds take the batches to be independent of each other, and typical.")
	case r.Expiry.Method != Calculated:
		all = append(all, "The bounds take the samples to be independent and typical. "+
			"They say nothing of an outage or a load that the samples did not see.")
	}
	if len(r.Groups) > 1 {
		all = append(all, "The groups' lower bounds hold at 95% all together, so that none is blamed by chance.")
	}
	return all
}

// pileUp finds durations that crowd within 1% of the slowest, far more densely than those below.
func pileUp(s *sample) (count int, at time.Duration) {
	if s.slow != s.fast {
		return 0, 0
	}
	slowest := s.slow.exceededBy(0)
	top, _ := s.slow.after(slowest - slowest/100)
	near, _ := s.slow.after(slowest - slowest/10)
	if len(top) < 5 || len(top) < len(near)/2 || int64(len(top)) > s.n/2 {
		return 0, 0
	}
	return len(top), top[len(top)/2]
}
