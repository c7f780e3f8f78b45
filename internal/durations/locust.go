package durations

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

func isLocust(in *input) bool {
	l := in.layout()
	return l.has("name") && l.index("requestcount", "requests", "totalrequestcount") >= 0 &&
		slices.Contains(l.header, "50%")
}

// locustRow is one line of a statistics table, turned into ranges.
type locustRow struct {
	name, group string
	line        int
	total       bool
	failures    int64
	ranges      []Range
}

// readLocust reads the percentiles in a _stats.csv file.
func readLocust(in *input) error {
	l := in.layout()
	if l.has("timestamp") {
		return fmt.Errorf("%w, or give Locust's _stats.csv", notASample("this is Locust's history of percentiles"))
	}
	unit, err := in.resolveUnit(time.Millisecond, "the locust format")
	if err != nil {
		return err
	}
	c := l.columns()
	by := -1
	if in.By != "" {
		by, err = c.find("--by", in.By)
		if err != nil {
			return err
		}
	}
	numbers := &cellReader{unit: unit, column: "a response time", notation: notation{mark: in.Decimal, whole: true}}
	if i := l.index("averageresponsetime"); i >= 0 {
		numbers.learn(c.values[i], nil)
	}
	var rows []locustRow
	var known names
	var sum int64
	err = in.eachRow(func(cells [][]byte, line int) error {
		r := locustRow{name: string(cellAt(cells, l.index("name"))), group: string(cellAt(cells, by)), line: line}
		method := string(cellAt(cells, l.index("type", "method")))
		r.total = (r.name == "Aggregated" || r.name == "Total") && (method == "" || method == "None")
		r.failures, _ = parseCount(string(cellAt(cells, l.index("failurecount", "failures"))), numbers) // 0 if absent
		known.add(r.name)
		if len(rows)*len(cells) > in.limits.buckets {
			return errors.New("the table has too many rows to be Locust's statistics")
		}
		var err error
		r.ranges, err = locustRanges(l, cells, numbers)
		if err != nil {
			return in.reject(line, err)
		}
		var count int64
		for _, part := range r.ranges {
			count += part.Count
		}
		// Whatever it has been renamed to, a row with no method that sums the others is their total.
		r.total = r.total || method == "" && len(rows) > 1 && count == sum && count > 0
		rows, sum = append(rows, r), sum+count
		return nil
	})
	if err != nil {
		return err
	}
	if in.Select != "" && !known.seen[in.Select] &&
		!slices.ContainsFunc(rows, func(r locustRow) bool { return r.name == in.Select }) {
		return notFound("--select", in.Select, "request name", known.list)
	}
	return in.addLocustRows(rows)
}

// addLocustRows uses either the total or the rows that it sums, never both.
func (in *input) addLocustRows(rows []locustRow) error {
	hasTotal := slices.ContainsFunc(rows, func(r locustRow) bool { return r.total })
	wanted := func(r locustRow) bool { return !r.total }
	reason := "the total of the other rows"
	in.file.Selected = "percentiles of every row"
	switch {
	case in.Select != "":
		wanted = func(r locustRow) bool { return r.name == in.Select }
		reason = "another name"
		in.file.Selected = "percentiles of " + quote(in.Select)
	case in.By == "" && hasTotal:
		wanted = func(r locustRow) bool { return r.total }
		reason = "counted in the Aggregated row"
		in.file.Selected = "percentiles of the Aggregated row"
	}
	if !hasTotal {
		in.note("There is no Aggregated row, so the file may be truncated.")
	}
	var failures int64
	for _, r := range rows {
		if !wanted(r) {
			in.skip(r.line, reason)
			continue
		}
		failures += r.failures
		for _, part := range r.ranges {
			if err := in.addRange([]byte(r.group), part); err != nil {
				return err
			}
		}
	}
	if failures > 0 {
		in.note(fmt.Sprintf("Locust counts %s among these requests, with the time that each ran. If a timeout cut them "+
			"off, give it with --cut-off; if they failed at once, they flatter the lease.", text.Count(failures, "failure")))
	}
	return nil
}

// locustRanges places every request between the percentiles on either side of its rank. Locust's
// percentile p is the value at index floor(n*p), rounded to about two digits.
func locustRanges(l *layout, cells [][]byte, numbers *cellReader) ([]Range, error) {
	count := string(cellAt(cells, l.index("requestcount", "requests")))
	n, ok := parseCount(count, numbers)
	if !ok {
		return nil, invalidf("not a count", "the request count %s is not a whole number", quote(count))
	}
	if n == 0 {
		return nil, nil
	}
	slowest, _, err := numbers.duration(cellAt(cells, l.index("maxresponsetime")))
	if errors.Is(err, errMissing) {
		slowest = Unbounded
	} else if err != nil {
		return nil, err
	}
	var ranges []Range
	placed := int64(0)
	above := time.Duration(-1)
	for _, p := range locustPercentiles(l.header) {
		value, _, err := numbers.duration(cellAt(cells, p.column))
		if errors.Is(err, errMissing) {
			continue
		} else if err != nil {
			return nil, err
		}
		low, high := locustRounding(value)
		// Older versions cut the maximum down to whole milliseconds.
		if low < above || low-time.Millisecond >= slowest {
			return nil, invalidf(
				"percentiles out of order",
				"the %s percentile is below an earlier one or above the maximum",
				l.header[p.column],
			)
		}
		low = min(low, slowest-1)
		high = min(high, slowest)
		rank := min(int64(float64(n)*p.share), n-1)
		if rank >= placed && (rank < n-1 || slowest == Unbounded) {
			ranges = append(ranges, Range{above, high, rank - placed}, Range{low, high, 1})
			placed, above = rank+1, low
		}
	}
	if slowest == Unbounded {
		return append(ranges, Range{above, Unbounded, n - placed}), nil
	}
	return append(ranges, Range{above, slowest, n - placed - 1}, Range{slowest - 1, slowest, 1}), nil
}

type percentile struct {
	column int
	share  float64
}

func locustPercentiles(header []string) []percentile {
	var all []percentile
	for i, name := range header {
		digits, isPercent := strings.CutSuffix(name, "%")
		if p, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64); isPercent && err == nil && p >= 0 &&
			p <= 100 {
			all = append(all, percentile{i, math.Round(p*1e6) / 1e8})
		}
	}
	slices.SortFunc(all, func(a, b percentile) int { return int(1e9 * (a.share - b.share)) })
	return all
}

// locustRounding returns the range (low, high] of true times that Locust reports as value.
func locustRounding(value time.Duration) (low, high time.Duration) {
	halfStep := func(d time.Duration) time.Duration {
		step := time.Millisecond
		for d >= 100*step && step < time.Second {
			step *= 10
		}
		return step / 2
	}
	value = min(value, Unbounded-time.Second)
	return max(value-halfStep(value-1), 0) - 1, value + halfStep(value)
}

// parseCount reads a whole number that a spreadsheet may have written as 1,234, 12.0 or 1.2E+03.
func parseCount(s string, like *cellReader) (int64, bool) {
	counts := cellReader{unit: 1000, notation: notation{mark: like.mark, whole: true}}
	thousandths, cutOff, err := counts.duration([]byte(s))
	return int64(thousandths / 1000), err == nil && !cutOff && thousandths%1000 == 0 && isNumber([]byte(s))
}
