package durations

import (
	"cmp"
	"slices"
	"time"
)

// isZipkin asks for more than a trace id, which many logs have too: their durations are not microseconds.
func isZipkin(in *input) bool {
	return isJSON(in) && in.hasKeys("traceId", "id") &&
		(in.hasKeys("localEndpoint") || in.hasKeys("binaryAnnotations") || in.hasKeys("annotations", "endpoint"))
}

// readZipkin reads a list of spans, or a list of traces that are lists of spans.
func readZipkin(in *input) error {
	r, err := newSpanReader(in, time.Microsecond)
	if err != nil {
		return err
	}
	err = in.eachElement(in.isWrapper(), func(_ string, n *node) error {
		spans := []node{*n}
		if n.kind == '[' {
			spans = n.children
		}
		for _, s := range spans {
			tag := func(key string) string {
				return cmp.Or(
					s.get("tags").get(key).string(),
					valueOf(s.get("binaryAnnotations"), key).string(),
					s.get(key).string(),
				)
			}
			err := r.add(span{
				name: s.get("name").string(), service: s.get("localEndpoint").get("serviceName").string(), line: s.line,
				trace: s.get("traceId").string(), id: s.get("id").string(), parent: s.get("parentId").string(),
				server: s.get("shared").string() == "true" || s.get("kind").string() == "SERVER", start: s.get("timestamp"),
				attribute: tag, timedOut: zipkinTimedOut(&s),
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

// zipkinTimedOut looks at the tags, and at the annotations of a span that failed.
func zipkinTimedOut(s *node) bool {
	tags := s.get("tags")
	tagged := slices.ContainsFunc(tags.all(), func(tag node) bool { return labelMarksTimeout(tag.key, tag.text) })
	annotated := slices.ContainsFunc(s.get("annotations").all(), func(annotation node) bool {
		return saysTimeout([]byte(annotation.get("value").string()))
	})
	return tagged || pairsMarkTimeout(s.get("binaryAnnotations")) || annotated && tags.get("error") != nil
}
