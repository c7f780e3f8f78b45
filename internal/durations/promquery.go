package durations

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

func isPrometheusJSON(in *input) bool {
	return isJSON(in) && (in.hasKeys("resultType", "result") || in.queryFailure() != nil)
}

// queryFailure returns the error that the file holds, if it is the answer to a query that failed.
func (in *input) queryFailure() error {
	if !in.hasKeys("status", "errorType") {
		return nil
	}
	s := in.jsonScanner(bufio.NewReader(bytes.NewReader(in.head)))
	answer := s.record(0)
	isAll := s.peek() == 0 && s.err == nil
	if !isAll || answer.get("status").string() != "error" {
		return nil
	}
	return fmt.Errorf("the query failed (%s): %s", answer.get("errorType").string(), quote(answer.get("error").string()))
}

// readPrometheusJSON reads the answer to an instant query for a histogram, classic or native.
func readPrometheusJSON(in *input) error {
	err := in.queryFailure()
	if err != nil {
		return err
	}
	h, err := newHistograms(in)
	if err != nil {
		return err
	}
	found := false
	err = in.eachElement(true, func(path string, n *node) error {
		const mostNotes = 10
		switch {
		case lastPart(path) == "result":
			found = true
			return h.queried(n)
		case len(in.file.Notes) >= mostNotes:
		case path == "warnings":
			in.note("Prometheus warned, so its answer may be incomplete: " + quote(n.text))
		case path == "infos":
			in.note("Prometheus remarked: " + quote(n.text))
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case !found:
		return errors.New("the query's answer has no series; check the metric's name and labels")
	}
	return h.finish()
}

// queried takes one series of a query's answer.
func (h *histograms) queried(series *node) error {
	metric := series.get("metric")
	var labels []label
	for _, l := range metric.all() {
		if l.key != nameLabel {
			labels = append(labels, label{l.key, "=", l.text})
		}
	}
	// Functions such as increase drop the metric's name.
	name := cmp.Or(strings.TrimSuffix(metric.get(nameLabel).string(), "_bucket"), "query") + "_bucket"
	native := series.get("histogram").all()
	value := series.get("value").all()
	switch {
	case len(native) == 2:
		return h.native(name, labels, &native[1], series.line)
	case metric.get("le") == nil && series.get("histograms") == nil:
		return notASample("the query's answer holds values over time with no buckets")
	case len(value) != 2:
		return errors.New(
			"this answers a range query; make an instant query, such as increase(NAME_bucket[30d]) inside round()",
		)
	}
	return h.sample(name, labels, value[1].text, series.line)
}

// native turns the buckets of a native histogram, each [rule, from, to, count], into cumulative ones. It has only
// those that are not empty, so a bucket's lower edge is kept too.
func (h *histograms) native(name string, labels []label, histogram *node, line int) error {
	var below float64
	last := math.Inf(-1)
	edge := func(le string) error {
		at, err := strconv.ParseFloat(le, 64)
		switch {
		case err != nil:
			return fmt.Errorf("%s is not the edge of a bucket", quote(le))
		case at <= last || at < 0:
			return nil
		}
		last = at
		count := strconv.FormatFloat(math.Round(below), 'f', 0, 64)
		return h.sample(name, append(labels, label{"le", "=", le}), count, line)
	}
	for _, bucket := range histogram.get("buckets").all() {
		parts := bucket.all()
		if len(parts) != 4 {
			return errors.New("a bucket of the native histogram is not [rule, from, to, count]")
		}
		count, err := strconv.ParseFloat(parts[3].text, 64)
		if err != nil {
			return fmt.Errorf("a bucket holds %s, which is not a count of tasks", quote(parts[3].text))
		}
		if count != math.Round(count) {
			h.in.note("The counts have fractions, and were rounded. That suits increase(); a rate() has lost the count.")
		}
		err = edge(parts[1].text)
		if err != nil {
			return err
		}
		below += count
		err = edge(parts[2].text)
		if err != nil {
			return err
		}
	}
	total, _ := strconv.ParseFloat(histogram.get("count").string(), 64) // without it the buckets are all there is
	below = max(below, total)
	return edge("+Inf")
}
