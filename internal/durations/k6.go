package durations

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// k6Points takes the points of one metric from either of k6's outputs.
type k6Points struct {
	in             *input
	selector       selector
	values         cellReader
	metrics        names
	timed          map[string]bool // whether a metric holds times, where its declaration says
	tags           names           // as seen by the selector
	matched, hasBy bool
}

func newK6Points(in *input) (*k6Points, error) {
	sel, err := parseSelector(in.Select)
	if err != nil {
		return nil, err
	}
	in.file.Selected = "metric " + in.Select
	return &k6Points{in: in, selector: sel, timed: map[string]bool{}}, nil
}

// holdsTime also knows the built-in metrics, since the CSV output declares none.
func (k *k6Points) holdsTime(metric string) bool {
	return k.timed[metric] ||
		slices.Contains([]string{"iteration_duration", "group_duration", "grpc_req_duration", "ws_session_duration",
			"ws_connecting", "http_req_duration", "http_req_blocked", "http_req_connecting", "http_req_tls_handshaking",
			"http_req_sending", "http_req_waiting", "http_req_receiving"}, metric)
}

func (k *k6Points) point(metric string, value, at []byte, tag func(string) string, line int) error {
	in := k.in
	k.metrics.add(metric)
	if in.Select == "" && k.holdsTime(metric) && k.selector.name == "" {
		// Read on in the hope that it is the only one. finish checks.
		k.selector.name = metric
		in.file.Selected = "metric " + metric
	}
	if metric != k.selector.name || metric == "" {
		in.skip(line, "another metric")
		return nil
	}
	if k.values.column == "" {
		stated := unitOf(metric)
		by := "the metric's name"
		if k.holdsTime(metric) {
			stated = time.Millisecond
			by = "the k6 format"
		}
		var err error
		k.values.unit, err = in.resolveUnit(stated, by)
		if err != nil {
			return err
		}
		k.values.column = "metric " + quote(metric)
	}
	if !k.selector.accepts(tag) {
		k.selector.remember(&k.tags, tag)
		in.skip(line, "other tags")
		return nil
	}
	in.at(in.clock.read(at))
	group := tag(in.By)
	k.matched = true
	k.hasBy = k.hasBy || group != ""
	d, _, err := k.values.duration(value)
	if err != nil {
		return in.rejectIn([]byte(group), line, err)
	}
	return in.add([]byte(group), d, k6TimedOut(metric, tag))
}

func k6TimedOut(metric string, tag func(string) string) bool {
	const requestTimeout, dialTimeout = "1050", "1211"
	status := byHTTPStatus
	if strings.HasPrefix(metric, "grpc_") {
		status = byGRPCStatus
	}
	code := tag("error_code")
	return code == requestTimeout || code == dialTimeout || saysTimeout([]byte(tag("error"))) ||
		status.marks([]byte(tag("status")))
}

func (k *k6Points) finish() error {
	in := k.in
	timed := slices.DeleteFunc(slices.Clone(k.metrics.list), func(m string) bool { return !k.holdsTime(m) })
	switch {
	case len(k.metrics.list) == 0:
		return nil
	case in.Select == "" && len(timed) == 0:
		return mustSelect("metric", k.metrics.list)
	case in.Select == "" && len(timed) > 1:
		return mustSelect("metric", timed)
	case k.values.column == "":
		return notFound("--select", k.selector.name, "metric", k.metrics.list)
	case !k.matched:
		return noMatch(in.Select, k.tags.list)
	case in.By != "" && !k.hasBy && !in.byPeriod():
		return fmt.Errorf(
			"--by %s: no point of %s has this tag; try scenario, group, name or status",
			quote(in.By),
			quote(k.selector.name),
		)
	}
	return nil
}

func isK6JSON(in *input) bool {
	head := string(in.head[:min(len(in.head), 16<<10)])
	return isJSON(in) && in.hasKeys("metric", "type", "data") &&
		(strings.Contains(head, `"Point"`) || strings.Contains(head, `"Metric"`))
}

// readK6JSON reads the output of k6 run --out json.
func readK6JSON(in *input) error {
	k, err := newK6Points(in)
	if err != nil {
		return err
	}
	k.values.mark = '.'
	err = in.eachElement(false, func(_ string, n *node) error {
		metric := n.get("metric").string()
		data := n.get("data")
		if n.get("type").string() == "Point" {
			tags := data.get("tags")
			return k.point(
				metric,
				[]byte(data.get("value").string()),
				[]byte(data.get("time").string()),
				func(name string) string { return tags.get(name).string() },
				n.line,
			)
		}
		if data.get("contains").string() == "time" && len(k.timed) < in.limits.columns {
			k.timed[metric] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	return k.finish()
}

func isK6CSV(in *input) bool { return in.layout().has("metricname", "timestamp", "metricvalue") }

// readK6CSV reads the output of k6 run --out csv.
func readK6CSV(in *input) error {
	k, err := newK6Points(in)
	if err != nil {
		return err
	}
	l := in.layout()
	metric := l.index("metricname")
	value := l.index("metricvalue")
	k.values.notation = notation{mark: in.Decimal, suspicious: l.delimiter == ';'}
	k.values.learn(l.columns().values[value], nil)
	at := l.index("timestamp")
	extraTags := l.index("extratags")
	err = in.eachRow(func(cells [][]byte, line int) error {
		tag := func(name string) string {
			column := slices.IndexFunc(l.header, func(h string) bool { return name != "" && strings.EqualFold(h, name) })
			if column >= 0 {
				return string(cellAt(cells, column))
			}
			return k6ExtraTag(string(cellAt(cells, extraTags)), name)
		}
		return k.point(string(cellAt(cells, metric)), cellAt(cells, value), cellAt(cells, at), tag, line)
	})
	if err != nil {
		return err
	}
	return k.finish()
}

// k6ExtraTag finds a script's own tag in "job=export&tier=1". It is no query string: k6 escapes nothing.
func k6ExtraTag(tags, name string) string {
	for pair := range strings.SplitSeq(tags, "&") {
		value, found := strings.CutPrefix(pair, name+"=")
		if found {
			return value
		}
	}
	return ""
}
