package durations

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
)

var prometheusLine = regexp.MustCompile(
	`(?m)^(# TYPE \S+ (counter|gauge|histogram|summary|untyped)|[a-zA-Z_:][\w:.]*\{[^\n]*(le|quantile)="[^"\n]*"[^\n]*\} +\S)`,
)

func isPrometheus(in *input) bool {
	hinted := bytes.Contains(in.head, []byte("# TYPE ")) || bytes.Contains(in.head, []byte(`le="`))
	return hinted && prometheusLine.Match(in.head)
}

// readPrometheus reads histograms from a scrape, in the text or the OpenMetrics format.
func readPrometheus(in *input) error {
	h, err := newHistograms(in)
	if err != nil {
		return err
	}
	lines := in.lines()
	for line, ok := lines.next(); ok; line, ok = lines.next() {
		line = bytes.TrimSpace(line)
		end := bytes.IndexAny(line, "{ \t")
		if len(line) == 0 || line[0] == '#' || line[0] == '`' {
			continue
		}
		if end < 0 {
			if err := in.reject(
				lines.Number,
				invalidf(
					"not a sample",
					"%s has no value, so the scrape looks truncated; fetch it again",
					quote(string(line)),
				),
			); err != nil {
				return err
			}
			continue
		}
		name := string(line[:end])
		rest := strings.TrimSpace(string(line[end:]))
		var labels []label
		if strings.HasPrefix(rest, "{") {
			labels, rest, err = cutLabels(rest[1:])
		}
		// A timestamp or an exemplar may follow the value.
		fields := strings.Fields(rest)
		if err != nil || len(fields) == 0 {
			return in.errorf(lines.Number, "the line stops before its value, so the scrape looks truncated; fetch it again")
		}
		if err := h.sample(name, labels, fields[0], lines.Number); err != nil {
			return in.errorf(lines.Number, "%w", err)
		}
	}
	if lines.Err != nil {
		return lines.Err
	}
	return h.finish()
}

func isPrometheusJSON(in *input) bool { return isJSON(in) && in.hasKeys("resultType", "result") }

// readPrometheusJSON reads the answer to an instant query for a histogram's buckets.
func readPrometheusJSON(in *input) error {
	h, err := newHistograms(in)
	if err != nil {
		return err
	}
	err = in.eachElement(true, func(_ string, series *node) error {
		metric := series.get("metric")
		value := series.get("value")
		if metric.get("le") == nil {
			return notASample("the query's answer holds values over time with no buckets")
		}
		if value == nil || len(value.children) != 2 {
			return errors.New(
				"this answers a range query; make an instant query, such as increase(NAME_bucket[30d]) inside round()",
			)
		}
		var labels []label
		for _, l := range metric.children {
			if l.key != "__name__" {
				labels = append(labels, label{l.key, "=", l.text})
			}
		}
		// Functions such as increase drop the metric's name.
		name := strings.TrimSuffix(metric.get("__name__").string(), "_bucket")
		if name == "" {
			name = "query"
		}
		return h.sample(name+"_bucket", labels, value.children[1].text, series.line)
	})
	if err != nil {
		return err
	}
	return h.finish()
}
