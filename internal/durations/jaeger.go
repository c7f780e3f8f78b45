package durations

import (
	"slices"
	"time"
)

func isJaeger(in *input) bool { return isJSON(in) && in.hasKeys("operationName", "spanID", "spans") }

// readJaeger reads the JSON that Jaeger's UI downloads and its query API returns.
func readJaeger(in *input) error {
	r, err := newSpanReader(in, time.Microsecond)
	if err != nil {
		return err
	}
	// A file without the "data" wrapper is one trace, whose spans need its "processes".
	err = in.eachElement(in.hasKeys("data"), func(_ string, trace *node) error {
		spans := trace.get("spans").all()
		if trace.get("operationName") != nil {
			spans = []node{*trace}
		}
		services := map[string]string{}
		for _, process := range trace.get("processes").all() {
			services[process.key] = process.get("serviceName").string()
		}
		for _, s := range spans {
			tag := func(key string) string { return valueOf(s.get("tags"), key).string() }
			service, known := services[s.get("processID").string()]
			if !known {
				service = s.get("process").get("serviceName").string()
			}
			err := r.add(span{
				name: s.get("operationName").string(), service: service, line: s.line,
				trace: s.get("traceID").string(), id: s.get("spanID").string(), parent: jaegerParent(&s),
				server: tag("span.kind") == "server", start: s.get("startTime"),
				attribute: tag, timedOut: jaegerTimedOut(&s),
				duration: func() (time.Duration, error) { return r.number(s.get("duration")) },
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.finish()
}

func jaegerParent(s *node) string {
	for _, reference := range s.get("references").all() {
		if reference.get("refType").string() == "CHILD_OF" {
			return reference.get("spanID").string()
		}
	}
	return ""
}

// jaegerTimedOut looks at the tags, and at the logs unless the span then succeeded. OpenTracing puts an error's text
// in a log's "message".
func jaegerTimedOut(s *node) bool {
	if pairsMarkTimeout(s.get("tags")) {
		return true
	}
	succeeded := valueOf(s.get("tags"), "otel.status_code").string() == "OK"
	failed := valueOf(s.get("tags"), "error").string() == "true"
	return !succeeded && slices.ContainsFunc(s.get("logs").all(), func(log node) bool {
		fields := log.get("fields")
		words := valueOf(fields, "message").string() + ", " + valueOf(fields, "event").string()
		return pairsMarkTimeout(fields) || failed && saysTimeout([]byte(words))
	})
}
