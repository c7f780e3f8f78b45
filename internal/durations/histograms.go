package durations

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// histograms gathers Prometheus buckets. Which family is meant may be clear only at the end.
type histograms struct {
	in                  *input
	selector            selector
	families, summaries names
	labelNames, values  names
	series              map[string]*series
	order               []*series
	buckets             int
}

type series struct {
	family, group string
	line          int
	buckets       map[string]int64 // cumulative counts by upper edge
}

func newHistograms(in *input) (*histograms, error) {
	sel, err := parseSelector(in.Select)
	sel.name = strings.TrimSuffix(sel.name, "_bucket")
	return &histograms{in: in, selector: sel, series: map[string]*series{}}, err
}

func (h *histograms) sample(name string, labels []label, value string, line int) error {
	valueOf := func(name string) string {
		if i := slices.IndexFunc(labels, func(l label) bool { return l.name == name }); i >= 0 {
			return labels[i].value
		}
		return ""
	}
	family, isBucket := strings.CutSuffix(name, "_bucket")
	edge := valueOf("le")
	if !isBucket || edge == "" {
		if valueOf("quantile") != "" {
			h.summaries.add(name)
		}
		return nil
	}
	h.families.add(family)
	if h.selector.name != "" && family != h.selector.name {
		return nil
	}
	h.selector.remember(&h.values, valueOf)
	if !h.selector.accepts(valueOf) {
		h.in.skip(line, "a bucket with other labels")
		return nil
	}
	count, ok := parseCount(value, &cellReader{notation: notation{mark: '.'}})
	if !ok {
		return fmt.Errorf(
			"the bucket holds %s, which is not a count of tasks; a rate has lost the count, and increase() needs round() around it",
			quote(value),
		)
	}
	id := []string{family}
	for _, l := range labels {
		if l.name != "le" {
			h.labelNames.add(l.name)
			id = append(id, l.name+"="+strconv.Quote(l.value))
		}
	}
	slices.Sort(id[1:])
	s := h.series[strings.Join(id, ",")]
	if s == nil {
		s = &series{family: family, group: valueOf(h.in.By), line: line, buckets: map[string]int64{}}
		h.series[strings.Join(id, ",")] = s
		h.order = append(h.order, s)
	}
	if _, again := s.buckets[edge]; again {
		h.in.note("The file holds several scrapes. Their counts are cumulative, so only the last was used.")
	} else {
		h.buckets++
	}
	if h.buckets > h.in.limits.buckets {
		return fmt.Errorf("there are more than %s buckets; narrow them with --select", text.Number(h.in.limits.buckets))
	}
	s.buckets[edge] = count
	return nil
}

func (h *histograms) choose() (string, error) {
	name := h.selector.name
	timed := slices.DeleteFunc(slices.Clone(h.families.list), func(f string) bool { return hasWord(f, "bytes") })
	switch {
	case h.summaries.seen[name]:
		return "", notASample(quote(name) + " is a summary, which holds quantiles")
	case len(h.families.list) == 0 && len(h.summaries.list) > 0:
		return "", notASample("the file has no histogram, only summaries of quantiles (" + quoteAll(h.summaries.list) + ")")
	case len(timed) == 0:
		return "", fmt.Errorf(
			"the file has no histogram of durations (NAME_bucket lines); gauges and counters are not samples of tasks",
		)
	case name == "" && len(timed) > 1:
		return "", mustSelect("histogram", timed)
	case name == "":
		return timed[0], nil
	case hasWord(name, "bytes") && h.families.seen[name]:
		return "", fmt.Errorf("%s counts bytes, not time; choose with --select NAME from %s", quote(name), quoteAll(timed))
	case !h.families.seen[name] && len(h.order) == 0:
		return "", notFound("--select", name, "histogram", timed)
	}
	return name, nil
}

func (h *histograms) finish() error {
	in := h.in
	family, err := h.choose()
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(h.order, func(s *series) bool { return s.family != family })
	if len(chosen) == 0 {
		return noMatch(in.Select, h.values.list)
	}
	if in.By != "" && !h.labelNames.seen[in.By] {
		return notFound("--by", in.By, "label", h.labelNames.list)
	}
	in.file.Selected = fmt.Sprintf("histogram %s, %d series", cmp.Or(in.Select, family), len(chosen))
	unit, err := in.resolveUnit(unitOf(family), "the metric's name")
	if err != nil {
		return err
	}
	edges := &cellReader{unit: unit, column: "the label le of " + quote(family), notation: notation{mark: '.'}}
	for _, s := range chosen {
		if err := h.add(s, edges); err != nil {
			return in.errorf(s.line, "%w", err)
		}
	}
	return nil
}

// add keeps each series' own buckets, since series of one family need not share their edges.
func (h *histograms) add(s *series, edges *cellReader) error {
	var buckets []Range
	for _, edge := range slices.Sorted(maps.Keys(s.buckets)) {
		atMost := Unbounded
		if !strings.EqualFold(strings.TrimPrefix(edge, "+"), "inf") {
			var err error
			atMost, _, err = edges.duration([]byte(edge))
			if err != nil {
				// Some libraries write the largest float64 where they mean no edge.
				if huge, _ := strconv.ParseFloat(edge, 64); !(huge > 1e9) || edges.unit == 0 {
					return err
				}
				atMost = Unbounded
			}
		}
		buckets = append(buckets, Range{AtMost: atMost, Count: s.buckets[edge]})
	}
	slices.SortFunc(
		buckets,
		func(a, b Range) int { return cmp.Or(cmp.Compare(a.AtMost, b.AtMost), cmp.Compare(a.Count, b.Count)) },
	)
	if buckets[len(buckets)-1].AtMost != Unbounded {
		return fmt.Errorf(
			`a series of %s has no le="+Inf" bucket, so the scrape looks truncated; fetch it again`,
			quote(s.family),
		)
	}
	above, below := time.Duration(-1), int64(0)
	for _, b := range buckets {
		if b.Count < below {
			return fmt.Errorf(
				"the buckets of %s are not cumulative: one holds fewer than the one before; the scrape may be truncated",
				quote(s.family),
			)
		}
		if err := h.in.addRange([]byte(s.group), Range{above, b.AtMost, b.Count - below}); err != nil {
			return err
		}
		above, below = b.AtMost, b.Count
	}
	return nil
}
