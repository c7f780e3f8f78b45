package durations

import "time"

func isNextflow(in *input) bool {
	l := in.layout()
	return l.has("taskid", "hash") && l.index("realtime", "duration") >= 0
}

// readNextflow reads a trace file. Its times carry units, or with trace.raw they are milliseconds.
func readNextflow(in *input) error {
	raw := false
	for _, r := range in.layout().rows {
		if i := in.layout().
			index("realtime", "duration"); i < len(r.cells) && isNumber([]byte(r.cells[i])) &&
			r.cells[i] != "0" {
			raw = true
		}
	}
	return readTable(in, dialect{unit: func(name string) time.Duration {
		switch key(name) {
		case "duration", "realtime", "submit", "start", "complete":
			if raw {
				return time.Millisecond
			}
		}
		return 0
	}})
}
