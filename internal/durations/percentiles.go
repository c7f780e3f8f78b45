package durations

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Percentile says that Percent of the tasks, from 0 to 100, took Duration or less.
type Percentile struct {
	Percent  float64
	Duration time.Duration
}

// ParsePercentiles reads "p50=4s p99=40s max=3m". It returns nil, and no error, if expr names no percentile.
func ParsePercentiles(expr string) ([]Percentile, error) {
	figures, rest := labelledFigures(expr)
	if len(figures) == 0 {
		return nil, nil
	}
	if strings.Trim(rest, " \t,;") != "" {
		return nil, fmt.Errorf(
			"%s is not a percentile; write them as in 'p50=4s p99=40s max=3m'",
			quote(strings.TrimSpace(rest)),
		)
	}
	for _, f := range figures {
		if !hasUnit(f.value) {
			return nil, fmt.Errorf("%s is %s, which is not a duration with its unit, such as 40s", f.label, quote(f.value))
		}
	}
	return (&input{}).percentiles(figures)
}

// isPercentiles wants a usual percentile among several figures, since tasks may be named p1, p2 and max.
func isPercentiles(in *input) bool {
	figures := in.figures()
	usual := func(f figure) bool {
		percent, _ := percentOf(f.label)
		return percent >= 50 && percent < 100 && !strings.HasPrefix(strings.ToLower(f.label), "med")
	}
	return len(figures) >= 2 && len(figures) <= mostPercentiles && slices.ContainsFunc(figures, usual) && in.column == ""
}

// isJSONPercentiles wants one flat object, so that no other field's figures are mixed in.
func isJSONPercentiles(in *input) bool {
	return isJSON(in) && bytes.Count(in.head, []byte("{")) == 1 && !bytes.Contains(in.head, []byte("[")) &&
		isPercentiles(in)
}

// readPercentiles reads the few figures that a dashboard shows.
func readPercentiles(in *input) error {
	if in.By != "" || in.Select != "" || in.CutOff != 0 && in.heedsMarks() {
		return errors.New("percentiles have no single tasks to group, filter or mark; drop --by, --select and --cut-off")
	}
	if saysTimeout(in.head) {
		in.note("The file speaks of a timeout. Percentiles leave out or shorten the tasks that one cut off.")
	}
	var err error
	in.out.percentiles, err = in.percentiles(in.figures())
	in.file.Selected = fmt.Sprintf("%d of them", len(in.out.percentiles))
	return err
}

func percentOf(label string) (float64, bool) {
	label = strings.ToLower(label)
	switch label {
	case "min", "minimum":
		return 0, true
	case "med", "median":
		return 50, true
	case "max", "maximum":
		return 100, true
	}
	digits := firstDigit.FindString(nines.ReplaceAllString(label, "$1.$2"))
	percent, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	return percent, err == nil && percent <= 100
}

func (in *input) percentiles(figures []figure) ([]Percentile, error) {
	var written []string
	for _, f := range figures {
		written = append(written, f.value)
	}
	values := cellReader{notation: notation{mark: in.Decimal}}
	values.learn(written, nil)
	var all []Percentile
	labels := map[string]bool{}
	for _, f := range figures {
		percent, ok := percentOf(f.label)
		switch {
		case !ok:
			return nil, fmt.Errorf("%s is not a percentile from 0 to 100", quote(f.label))
		case labels[f.label]:
			return nil, notASample(
				fmt.Sprintf("%s has several values, so these are a series of percentiles", quote(f.label)),
			)
		}
		labels[f.label] = true
		var err error
		values.column = quote(f.label)
		values.unit, err = in.resolveUnit(f.unit, "the name")
		if err != nil {
			return nil, err
		}
		d, cutOff, err := values.duration([]byte(f.value))
		if errors.Is(err, errMissing) {
			in.note("A percentile with no value was left out, which only widens the bounds.")
			continue
		}
		if err != nil {
			return nil, err
		}
		if cutOff {
			return nil, fmt.Errorf("%s is %s, which has no upper end; leave it out", quote(f.label), quote(f.value))
		}
		all = append(all, Percentile{percent, d})
	}
	slices.SortFunc(all, func(a, b Percentile) int {
		return cmp.Or(cmp.Compare(a.Percent, b.Percent), cmp.Compare(a.Duration, b.Duration))
	})
	if !slices.IsSortedFunc(all, func(a, b Percentile) int { return cmp.Compare(a.Duration, b.Duration) }) {
		return nil, errors.New("a higher percentile is shorter than a lower one; check the figures and their units")
	}
	return all, nil
}
