package durations

import (
	"bytes"
	"regexp"
	"strings"
)

var prometheusLine = regexp.MustCompile(
	`(?m)^(# TYPE \S+ (counter|gauge|histogram|summary|untyped)|([a-zA-Z_:][\w:.]*\{|\{"[^"\n]*" *,)[^\n]*(le|quantile)="[^"\n]*"[^\n]*\} +\S)`,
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
