package durations

import (
	"fmt"
	"regexp"
	"slices"
	"time"
)

// checkNotAggregate refuses a column such as total_exec_time, in a table whose rows each stand for many calls.
func (c *columns) checkNotAggregate(column int) error {
	if !hasWord(c.names[column], "total", "tot", "tottime", "sum", "cum", "cumtime", "cumulative", "stddev", "min") {
		return nil
	}
	// "count" or "requests" alone may be what one task did.
	hasSummary := slices.ContainsFunc(c.names, func(name string) bool { return hasWord(name, "mean", "avg", "average") })
	for _, name := range c.names {
		counted := false
		switch key(lastPart(name)) {
		case "calls", "ncalls", "executions", "executioncount", "execcount", "invocations", "countstar":
			counted = true
		case "count", "requests", "samples", "n":
			counted = hasSummary || hasWord(c.names[column], "sum")
		}
		if counted {
			return notASample(
				fmt.Sprintf("%s %s shows that %s holds aggregates", c.noun, quote(name), quote(c.names[column])),
			)
		}
	}
	return nil
}

// cautionAboutRows warns of a column which suggests, but does not show, that a row is more or less than one task.
func (r *recordReader) cautionAboutRows() {
	c := r.columns
	for i, name := range c.names {
		if i == r.by || slices.Contains(r.filter.columns, i) {
			continue
		}
		switch key(lastPart(name)) {
		case "calls", "ncalls", "executions", "invocations":
			r.in.note(
				fmt.Sprintf(
					"The %s %s suggests that a row sums several tasks. If so, it hides the slowest.",
					c.noun,
					quote(name),
				),
			)
		case "step", "stepname", "stage", "phase":
			r.in.note(fmt.Sprintf("The %s %s suggests that a row is one step of a task. "+
				"If one grant covers all the steps, give their sum.", c.noun, quote(name)))
		}
	}
}

// longestTask is less than any time since 1970, even one in seconds that is read as milliseconds.
const longestTask = 10 * 24 * time.Hour

var timeOfDay = regexp.MustCompile(`^([01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?$`)

// checkNotMoments refuses a column that says when tasks ran, not for how long.
func (c *columns) checkNotMoments(column int, unit time.Duration) error {
	name := c.names[column]
	// "run_time" and "time" may be lengths, and "start_time" is not.
	surelyMoment := !namesDuration(name) && hasWord(name, slices.Concat(momentWords[1:], startWords, endWords)...) &&
		!hasWord(name, "to")
	sinceEpochs := c.mostly(column, func(v string) bool {
		at := sinceEpoch([]byte(v))
		d, _, err := (&cellReader{unit: unit, notation: notation{mark: '.'}}).duration([]byte(v))
		return !at.IsZero() && (surelyMoment && unitOf(name) == 0 || !namesDuration(name) && err == nil && d > longestTask)
	})
	values := c.values[column]
	// A log's clock rises, and unlike sorted durations it does not start near zero.
	rises := len(values) > 2 && slices.IsSorted(values) && values[0] != values[len(values)-1]
	afterOne := !slices.ContainsFunc(values, func(v string) bool { return len(v) < 3 || v[2] != ':' || v < "01" })
	isClock := afterOne && (rises && !namesDuration(name) || key(name) == "time")
	timesOfDay := c.mostly(column, timeOfDay.MatchString) && (surelyMoment || isClock)
	if !sinceEpochs && !timesOfDay {
		return nil
	}
	return fmt.Errorf("%s %s holds moments such as %s, not durations; choose another with --select NAME, or a start and "+
		`an end with --select START,END. If they are durations, name the %[1]s "duration"`, c.noun, quote(name), quote(values[0]))
}
