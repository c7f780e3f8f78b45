package stats

// Unit says how to read a metric's value.
type Unit string

// The units.
const (
	Count   Unit = "count"
	Share   Unit = "share" // from 0 to 1
	Seconds Unit = "seconds"
)

// Metric is one figure about a slice.
type Metric struct {
	Name string
	Unit Unit
	// Value is the mean, where the unit is Seconds; Max is then the longest.
	Value, Max float64
	// Measured is false if the slice had nothing to measure it on.
	Measured bool
}

// Metrics derives the figures that an operator would watch.
func (s *Slice) Metrics() []Metric {
	count := func(name string, n int64) Metric {
		return Metric{Name: name, Unit: Count, Value: float64(n), Measured: true}
	}
	share := func(name string, n, of int64) Metric {
		return Metric{Name: name, Unit: Share, Value: float64(n) / float64(max(of, 1)), Measured: of > 0}
	}
	mean := func(name string, t Spans) Metric {
		return Metric{
			Name:     name,
			Unit:     Seconds,
			Value:    float64(t.TotalMS) / float64(1000*max(t.Count, 1)),
			Max:      float64(t.MaxMS) / 1000,
			Measured: t.Count > 0,
		}
	}
	return []Metric{
		share("conflict_rate", s.Conflicts, s.Accepted+s.Refused),
		count("serialization_retries", s.SerializationRetries),
		share("lease_turnover", s.Reclaims, s.Grants),
		count("stale_writer_rejections", s.StaleRejections),
		mean("lock_wait", s.LockWait),
		mean("queue_age", s.QueueAge),
		share("fencing_coverage", s.Fenced, s.Accepted),
		share("manual_merge_rate", s.ManualMerges, s.Tasks),
		mean("reconciliation_age", s.ReconciliationAge),
		count("commits_without_precondition", s.Unconditional),
		mean("two_believers", s.TwoBelievers),
		count("needless_conflicts", s.NeedlessConflicts),
	}
}
