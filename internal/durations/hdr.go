package durations

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	hdrHeader   = regexp.MustCompile(`(?im)^[\s\p{Z}"]*Value[\s\p{Z}",;]+Percentile[\s\p{Z}",;]+Total[ _]?Count`)
	wrkTimeouts = regexp.MustCompile(`^Socket errors:.* timeout (\d{1,15})\b`)
	hdrTotal    = regexp.MustCompile(`Total count\s*=\s*(\d+)`)
)

func isHDR(in *input) bool {
	return hdrHeader.Match(in.head[:min(len(in.head), 16<<10)]) || bytes.Contains(in.head, []byte(",HISTF"))
}

// readHDR reads the percentile table that HdrHistogram and wrk2 print. Each row says how many values
// were at most its own, so its TotalCount is exact where its Percentile is rounded.
func readHDR(in *input) error {
	switch {
	case !hdrHeader.Match(in.head):
		return errors.New(
			"this is a compressed HdrHistogram log; turn it into a percentile table with HistogramLogProcessor",
		)
	case in.Select != "" || in.By != "":
		return errors.New("an HdrHistogram table has one series; drop --select and --by")
	}
	var stated time.Duration
	if bytes.Contains(in.head, []byte("Detailed Percentile spectrum")) {
		stated = time.Millisecond
	}
	unit, err := in.resolveUnit(stated, "wrk2's format")
	if err != nil {
		return err
	}
	in.file.Selected = "the percentile table"
	t := hdrTable{
		in:     in,
		values: cellReader{unit: unit, column: `column "Value"`, notation: notation{mark: in.Decimal}},
		last:   -1,
	}
	tables := 0
	var timeouts int64
	lines := in.lines()
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		s := strings.TrimSpace(string(line))
		socketErrors := wrkTimeouts.FindStringSubmatch(s)
		switch {
		case socketErrors != nil:
			timeouts, _ = strconv.ParseInt(socketErrors[1], 10, 64) // the pattern allows only what fits
		case hdrHeader.MatchString(s):
			tables++
		case tables != 1 || s == "":
		case t.closed || !isDigit(strings.TrimLeft(s+" ", `"`)[0]) && t.complete:
			t.closed = true
			if m := hdrTotal.FindStringSubmatch(s); m != nil && m[1] != strconv.FormatInt(t.count, 10) {
				return in.errorf(
					lines.Number,
					"the footer counts %s values, but the table ends at %d; export it again",
					m[1],
					t.count,
				)
			}
		default:
			if err := t.row(s); err != nil {
				return in.errorf(lines.Number, "%w", err)
			}
		}
	}
	if lines.Err != nil {
		return lines.Err
	}
	if tables > 1 {
		in.note("The file has more than one table; only the first was read.")
	}
	err = t.finish()
	if err != nil || timeouts == 0 {
		return err
	}
	in.note("wrk2's footer counts timeouts, which its table leaves out if they were never answered. " +
		"It may count one request several times.")
	return in.addTimeouts(nil, timeouts)
}

type hdrTable struct {
	in               *input
	values           cellReader
	ranges           []Range
	last             time.Duration
	count            int64
	complete, closed bool
}

func (t *hdrTable) row(s string) error {
	cells := strings.Fields(s)
	if len(cells) < 3 || strings.Contains(s, ", ") || strings.Contains(s, ";") {
		delimiter := ","
		if strings.Contains(s, ";") {
			delimiter = ";"
		}
		cells = strings.Split(strings.NewReplacer(`"`, "", " ", "").Replace(s), delimiter)
	}
	if len(cells) < 3 {
		return errors.New("the row has no TotalCount, so the table looks truncated; export it again")
	}
	// The percentile always has a fraction, so it shows the decimal mark.
	if t.values.mark == 0 && strings.Contains(cells[1], ",") {
		t.values.mark = ','
	}
	value, _, err := t.values.duration([]byte(cells[0]))
	if err != nil {
		return err
	}
	count, ok := parseCount(cells[2], &t.values)
	if !ok || count < t.count || value < t.last || len(t.ranges) > t.in.limits.buckets {
		return errors.New(
			"the row's Value or TotalCount does not follow from the row before; the table may be truncated or damaged",
		)
	}
	share, _ := strconv.ParseFloat(strings.Replace(cells[1], ",", ".", 1), 64)
	if count > t.count {
		t.ranges = append(t.ranges, Range{t.last, value, count - t.count})
	}
	t.last = value
	t.count = count
	t.complete = share == 1 || share == 100
	return nil
}

func (t *hdrTable) finish() error {
	if !t.complete || len(t.ranges) == 0 {
		return errors.New(
			"the table stops before the 100th percentile, so it is truncated and the slowest tasks are missing; export it again",
		)
	}
	t.ranges[len(t.ranges)-1].Count--
	for _, r := range append(t.ranges, Range{t.last - 1, t.last, 1}) {
		if err := t.in.addRange(nil, r); err != nil {
			return err
		}
	}
	return nil
}
