package durations

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

func newHistograms(in *input) (*histograms, error) {
	sel, err := parseSelector(in.Select)
	sel.name = strings.TrimSuffix(sel.name, "_bucket")
	return &histograms{in: in, selector: sel, series: map[string]*series{}}, err
}

func (h *histograms) sample(name string, labels []label, value string, line int) error {
	valueOf := func(name string) string {
		i := slices.IndexFunc(labels, func(l label) bool { return l.name == name })
		if i >= 0 {
			return labels[i].value
		}
		return ""
	}
	name = cmp.Or(name, valueOf(nameLabel))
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
		if l.name != "le" && l.name != nameLabel {
			h.labelNames.add(l.name)
			id = append(id, l.name+"="+strconv.Quote(l.value))
		}
	}
	slices.Sort(id[1:])
	s := h.series[strings.Join(id, ",")]
	if s == nil {
		s = &series{family: family, group: valueOf(h.in.By), line: line, scrape: scrape{}}
		s.timedOut = slices.ContainsFunc(labels, func(l label) bool { return labelMarksTimeout(l.name, l.value) })
		h.series[strings.Join(id, ",")] = s
		h.order = append(h.order, s)
	}
	_, again := s.scrape[edge]
	if again {
		h.buckets -= s.endScrape()
	}
	h.buckets++
	if h.buckets > h.in.limits.buckets {
		return fmt.Errorf("there are more than %s buckets; narrow them with --select", text.Number(h.in.limits.buckets))
	}
	s.scrape[edge] = count
	return nil
}

// runtimeMetric does not take in all of process_, since a program's own may be process_order_seconds.
var runtimeMetric = regexp.MustCompile(`^(go|jvm|python_gc|nodejs|v8js|dotnet|erlang_vm|promhttp|process[_.]runtime)[_.]`)

// isRuntimeMetric recognises what a client library measures without being asked.
func isRuntimeMetric(name string) bool { return runtimeMetric.MatchString(name) }

func (h *histograms) choose() (string, error) {
	name := h.selector.name
	timed := slices.DeleteFunc(slices.Clone(h.families.list), func(f string) bool { return hasWord(f, "bytes") })
	own := slices.DeleteFunc(slices.Clone(timed), isRuntimeMetric)
	// A summary of the program's own may be the tasks', and the histogram beside it something else.
	rivals := slices.DeleteFunc(slices.Clone(h.summaries.list), func(s string) bool {
		return isRuntimeMetric(s) || h.families.seen[s] || namesSomethingElse(s) || unitOf(s) == 0 && !namesDuration(s)
	})
	switch {
	case h.summaries.seen[name] && !h.families.seen[name]:
		return "", notASample(quote(name) + " is a summary, which holds quantiles")
	case len(h.families.list) == 0 && len(h.summaries.list) > 0:
		return "", notASample("the file has no histogram, only summaries of quantiles (" + quoteAll(h.summaries.list) + ")")
	case len(timed) == 0:
		return "", fmt.Errorf(
			"the file has no histogram of durations (NAME_bucket lines); gauges and counters are not samples of tasks",
		)
	case name == "" && len(own) == 0 && len(rivals) > 0:
		return "", notASample(
			"besides the runtime's own histograms, the file has only summaries of quantiles (" + quoteAll(rivals) + ")",
		)
	case name == "" && len(own) == 0:
		return "", fmt.Errorf("the file has only the runtime's own histograms (%s), which do not time tasks; "+
			"if one is meant, as pauses may be for --stalls, name it with --select", quoteAll(timed))
	case name == "" && len(rivals) > 0:
		return "", fmt.Errorf("%w; the summaries (%s) cannot be used", mustSelect("metric", own), quoteAll(rivals))
	case name == "" && len(own) > 1:
		return "", mustSelect("histogram", own)
	case name == "":
		return own[0], nil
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
		err := in.addSeries(s, edges)
		if err != nil {
			return in.errorf(s.line, "%w", err)
		}
	}
	return nil
}
