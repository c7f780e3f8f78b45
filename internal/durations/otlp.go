package durations

import (
	"cmp"
	"slices"
	"time"
)

func isOTLP(in *input) bool {
	return isJSON(in) && (in.hasKeys("resourceSpans") || in.hasKeys("resource_spans") || in.hasKeys("batches", "spans") ||
		in.hasKeys("resourceLogs") || in.hasKeys("resourceMetrics"))
}

// readOTLP reads OpenTelemetry's JSON, as the collector's file exporter and Tempo write it.
func readOTLP(in *input) error {
	r, err := newSpanReader(in, time.Nanosecond)
	if err != nil {
		return err
	}
	var visit func(path string, resource *node) error
	visit = func(_ string, resource *node) error {
		if inner := resource.get("resourceSpans", "resource_spans"); inner != nil {
			for _, each := range inner.children {
				if err := visit("", &each); err != nil {
					return err
				}
			}
			return nil
		}
		scopes := resource.get("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans")
		if scopes == nil {
			in.skip(resource.line, "logs or metrics, not spans")
		}
		for _, scope := range scopes.all() {
			for _, s := range scope.get("spans").all() {
				if err := r.add(otlpSpan(r, resource.get("resource"), &s)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := in.eachElement(true, visit); err != nil {
		return err
	}
	return r.finish()
}

func otlpSpan(r *spanReader, resource, s *node) span {
	return span{
		name:     s.get("name").string(),
		service:  otlpAttribute(resource, "service.name"),
		line:     s.line,
		trace:    s.get("traceId", "trace_id").string(),
		id:       s.get("spanId", "span_id").string(),
		parent:   s.get("parentSpanId", "parent_span_id").string(),
		server:   slices.Contains([]string{"2", "SPAN_KIND_SERVER"}, s.get("kind").string()),
		start:    s.get("startTimeUnixNano", "start_time_unix_nano"),
		timedOut: otlpTimedOut(s),
		attribute: func(key string) string {
			return cmp.Or(otlpAttribute(s, key), otlpAttribute(resource, key), s.get(key).string())
		},
		duration: func() (time.Duration, error) {
			start, err := r.number(s.get("startTimeUnixNano", "start_time_unix_nano"))
			if err != nil {
				return 0, err
			}
			end, err := r.number(s.get("endTimeUnixNano", "end_time_unix_nano"))
			switch {
			case err != nil:
				return 0, err
			case start == 0 || end == 0:
				return 0, errMissing
			case end < start:
				return 0, invalidf("negative", "a span ends before it starts, and a duration cannot be negative")
			}
			return end - start, nil
		},
	}
}

// otlpTimedOut looks at the status, at attributes such as error.type, and at exceptions unless the span then succeeded.
func otlpTimedOut(s *node) bool {
	status := s.get("status")
	if saysTimeout([]byte(status.get("message").string())) || pairsMarkTimeout(s.get("attributes")) {
		return true
	}
	succeeded := slices.Contains([]string{"1", "STATUS_CODE_OK"}, status.get("code").string())
	return !succeeded &&
		slices.ContainsFunc(
			s.get("events").all(),
			func(event node) bool { return pairsMarkTimeout(event.get("attributes")) },
		)
}

// otlpAttribute unwraps {"stringValue": "x"} and its kin.
func otlpAttribute(owner *node, key string) string {
	if typed := valueOf(owner.get("attributes"), key).all(); len(typed) > 0 {
		return typed[0].text
	}
	return ""
}
