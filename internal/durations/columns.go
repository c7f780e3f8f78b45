package durations

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// columns is the head of a table, or of JSON records seen as one: what is needed to choose from it.
type columns struct {
	noun   string     // "column" or "field"
	names  []string   // numbers from 1 where the file has no header
	values [][]string // for each column, its first few values that are not missing
}

func (c *columns) observe(column int, cell []byte) {
	if s := strings.TrimSpace(string(cell)); column < len(c.values) && !isMissing(s) {
		c.values[column] = append(c.values[column], s)
	}
}

// enoughValues is how many of a column's values it is judged by.
const enoughValues = 50

// mostly reports whether the column has values, and most of them pass the test.
func (c *columns) mostly(column int, test func(string) bool) bool {
	values := c.values[column][:min(len(c.values[column]), enoughValues)]
	passed := 0
	for _, v := range values {
		if test(v) {
			passed++
		}
	}
	return 2*passed > len(values)
}

func (c *columns) where(test func(column int, name string) bool) []int {
	var found []int
	for i, name := range c.names {
		if test(i, name) {
			found = append(found, i)
		}
	}
	return found
}

func (c *columns) named(indexes []int) []string {
	var all []string
	for _, i := range indexes {
		all = append(all, c.names[i])
	}
	return all
}

var errNoSuchColumn = errors.New("no such column")

// find resolves a name that the user gave, from the strictest reading to the loosest.
func (c *columns) find(flag, want string) (int, error) {
	want = strings.TrimSpace(want)
	wantKey := key(want)
	for _, matches := range []func(int, string) bool{
		func(_ int, name string) bool { return name == want },
		func(_ int, name string) bool { return wantKey != "" && key(name) == wantKey },
		func(_ int, name string) bool { return strings.HasSuffix(name, "."+want) },
		func(_ int, name string) bool {
			return wantKey != "" && key(bracketed.ReplaceAllString(name, "")) == wantKey
		},
		func(i int, _ string) bool { return c.noun == "column" && strconv.Itoa(i+1) == want },
	} {
		switch found := c.where(matches); {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return 0, fmt.Errorf(
				"%s %s fits %s; give the full path, or the column's number",
				flag,
				quote(want),
				quoteAll(c.named(found)),
			)
		}
	}
	return 0, missingColumn{notFound(flag, want, c.noun, c.names)}
}

type missingColumn struct{ error }

func (missingColumn) Is(target error) bool { return target == errNoSuchColumn }

// choose returns the column of durations, or the columns of start and end times.
func (c *columns) choose(selected string) ([]int, error) {
	if selected == "" {
		return c.evident()
	}
	column, err := c.find("--select", selected)
	start, end, isPair := strings.Cut(selected, ",")
	if err == nil || !isPair {
		return []int{column}, err
	}
	column, err = c.find("--select", start)
	if err != nil {
		return nil, err
	}
	second, err := c.find("--select", end)
	if err == nil && second == column {
		err = fmt.Errorf("--select %s names one %s twice; give START,END", quote(selected), c.noun)
	}
	return []int{column, second}, err
}

// evident chooses only where the file leaves one candidate.
func (c *columns) evident() ([]int, error) {
	filled := c.where(func(i int, _ string) bool { return len(c.values[i]) > 0 })
	switch {
	case len(filled) == 0:
		return nil, fmt.Errorf("no %s has any values; check the export that made the file", c.noun)
	case len(filled) == 1 && (len(c.names) == 1 || c.names[0] == "1"):
		return filled, nil
	}
	measured := c.where(func(i int, _ string) bool { return c.mostly(i, looksMeasured) })
	candidates := c.where(c.holdsDurations)
	timed := func(any []string) []int {
		return c.where(func(i int, name string) bool {
			return hasWord(name, any...) && !namesDuration(name) && slices.Contains(measured, i)
		})
	}
	starts := timed(startWords)
	ends := timed(endWords)
	hasPair := len(starts) == 1 && len(ends) == 1 && starts[0] != ends[0]
	summaries := c.where(func(i int, name string) bool { return namesSummary(name) && slices.Contains(measured, i) })
	aside := len(candidates) == 1 && namesSomethingElse(c.names[candidates[0]])
	rivals := c.where(func(i int, _ string) bool {
		return aside &&
			(i == candidates[0] || c.mostly(i, func(v string) bool { return isNumber([]byte(v)) || hasUnit(v) }))
	})
	switch {
	case len(rivals) > 1 && !hasPair:
		return nil, mustSelect(c.noun, c.named(rivals))
	case len(candidates) == 1 && (!hasPair || !aside && hasWord(c.names[candidates[0]], "duration", "elapsed")):
		return candidates, nil
	case len(candidates) == 0 && hasPair:
		return []int{starts[0], ends[0]}, nil
	case len(candidates) == 0 && len(summaries) > 0:
		return nil, notASample(fmt.Sprintf("the file holds summaries (%s)", quoteAll(c.named(summaries))))
	case len(measured) == 0:
		return nil, fmt.Errorf("no %s holds numbers, durations or times; the file has %s", c.noun, quoteAll(c.names))
	case len(candidates) == 0:
		return nil, fmt.Errorf(
			"%w; start and end times are chosen with --select START,END",
			mustSelect(c.noun, c.named(measured)),
		)
	}
	offer := c.named(candidates)
	if hasPair {
		offer = append(offer, c.names[starts[0]]+","+c.names[ends[0]])
	}
	return nil, mustSelect(c.noun, offer)
}

// holdsDurations reports whether a column's name or values say that it is a length of time.
func (c *columns) holdsDurations(i int, name string) bool {
	switch {
	case namesSummary(name):
		return false
	case namesDuration(name):
		return len(c.values[i]) == 0 && c.noun == "column" || slices.ContainsFunc(c.values[i], looksMeasured)
	case hasWord(name, otherTimeWords...) || hasWord(name, startWords...) || hasWord(name, endWords...):
		return false
	case unitOf(name) != 0 || hasWord(lastPart(name), "time", "times") && key(lastPart(name)) != "time":
		// Ten digits make a number a date.
		return c.mostly(i, func(v string) bool {
			whole, _, _ := strings.Cut(v, ".")
			return isNumber([]byte(v)) && (len(whole) < 10 || unitOf(name) == 1 && len(whole) < 16) || hasUnit(v)
		})
	}
	// 12:03:44 could be a time of day.
	return c.mostly(i, func(v string) bool { return hasUnit(v) && !strings.Contains(v, ":") })
}

// checkSample refuses a column in which one value does not stand for one task.
func (c *columns) checkSample(column int, chosenByUser bool) error {
	if namesSummary(c.names[column]) {
		return notASample(fmt.Sprintf("%s %s holds a summary", c.noun, quote(c.names[column])))
	}
	for i, name := range c.names {
		switch k := key(lastPart(name)); {
		case i == column:
		case (k == "quantile" || k == "percentile") && len(c.values[i]) > 0,
			slices.Contains([]string{"metric", "stat", "statistic", "series"}, k) && c.mostly(i, namesSummary):
			return notASample(fmt.Sprintf("%s %s shows that the values are summaries", c.noun, quote(name)))
		case (k == "count" || k == "frequency") && len(c.names) == 2 && !chosenByUser:
			return fmt.Errorf(
				"%s %s suggests that a row stands for many tasks; export one row for each task or a Prometheus histogram, "+
					"or add --select %s if a row is one task",
				c.noun,
				quote(name),
				quote(c.names[column]),
			)
		}
	}
	return nil
}
