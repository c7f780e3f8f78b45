package durations

import (
	"strings"
	"time"
)

func isGoTest(in *input) bool { return isJSON(in) && in.hasKeys("Action", "Package") }

// readGoTest reads the output of go test -json, whose Elapsed is also given for each package and each subtest. Only a
// top-level test is a task, unless a filter on Test says otherwise.
func readGoTest(in *input) error {
	records := newFieldRecords(in, dialect{column: "Elapsed", unit: func(string) time.Duration { return time.Second }})
	err := in.eachElement(false, func(_ string, event *node) error {
		test := event.get("Test").string()
		switch {
		case event.get("Elapsed") == nil:
			in.skip(event.line, "no duration")
		case test == "":
			in.skip(event.line, "the total of a package")
		case strings.Contains(test, "/") && !in.filter.testsLabel("Test"):
			in.skip(event.line, "a step of another test")
		default:
			return records.add("", event)
		}
		return nil
	})
	if err != nil || records.count == 0 {
		return err
	}
	return records.finish()
}
