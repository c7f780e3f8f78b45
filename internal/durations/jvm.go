package durations

import (
	"regexp"
	"strings"
)

var (
	jvmUptime = regexp.MustCompile(`\[ *(\d+[.,]\d+)(s) *\]|\[ *(\d{1,11})(ms) *\]|(?:^|: )(\d+[.,]\d{3}): [\[A-Z]`)

	// Unified logging, from Java 9 on. ZGC puts the generation before a phase, and also stalls single threads.
	jvmPause  = regexp.MustCompile(`GC\(\d+\) (?:[YyO]: )?Pause |Allocation Stall \(`)
	jvmMillis = regexp.MustCompile(` (\d+[.,]\d+) ?ms$`)

	// Java 8. A pause's line may be broken by details, and the last time on it is that of the whole.
	java8Pause   = regexp.MustCompile(`\[(?:Full GC|GC)(?:--)? +(?:[(\[\d]|pause|remark|cleanup)`)
	java8Seconds = regexp.MustCompile(`.*, (\d+[.,]\d+) secs\]`)

	jvmSafepoint = regexp.MustCompile(
		`Safepoint "[^"]*",.* Total: (\d+) (ns)|application threads were stopped: (\d+[.,]\d+) (s)econds`,
	)
)

func isJVMLog(in *input) bool {
	return in.column == "" && (jvmPause.Match(in.head) || java8Pause.Match(in.head) || jvmSafepoint.Match(in.head))
}

type jvmLog struct {
	*pauseLog
	safepoints bool // the log has them, and they include the collector's pauses
	open       int  // the line of a Java 8 pause whose length is yet to come, or 0
}

// readJVMLog reads the pauses in a HotSpot log, and leaves out the work that ran beside the program.
func readJVMLog(in *input) error {
	safepoints := jvmSafepoint.Match(in.head)
	selected := "the collector's pauses"
	if safepoints {
		selected = "the safepoints, which include the collector's pauses"
	}
	p, err := newPauseLog(in, selected)
	if err != nil {
		return err
	}
	j := &jvmLog{pauseLog: p, safepoints: safepoints}
	err = p.read(j.line)
	if err == nil && j.open > 0 {
		return p.truncated(j.open)
	}
	return err
}

func (j *jvmLog) line(line string, number int) error {
	uptime := jvmUptime.FindStringSubmatch(line)
	switch {
	case uptime == nil:
	case uptime[5] != "":
		j.reached(uptime[5], "s")
	default:
		j.reached(uptime[1]+uptime[3], uptime[2]+uptime[4])
	}
	safepoint := jvmSafepoint.FindStringSubmatch(line)
	switch {
	case safepoint != nil:
		// Any in a log that began without them count too: a pause seen twice is better than one missed.
		return j.add(number, safepoint[2]+safepoint[4], safepoint[1]+safepoint[3])
	case j.safepoints && !strings.Contains(line, "Allocation Stall ("):
	case jvmPause.MatchString(line):
		length := jvmMillis.FindStringSubmatch(line)
		if length != nil {
			return j.add(number, "ms", length[1])
		}
		// A pause is announced without its length, and without the heap's change.
		if strings.Contains(line, "->") {
			return j.truncated(number)
		}
	case java8Pause.MatchString(line) || j.open > 0:
		return j.java8(line, number)
	}
	j.in.skip(number, "not a pause")
	return nil
}

func (j *jvmLog) java8(line string, number int) error {
	if j.open == 0 {
		j.open = number
	}
	length := java8Seconds.FindStringSubmatch(line)
	if length == nil || strings.Contains(line, "[GC concurrent") {
		return nil
	}
	j.open = 0
	return j.add(number, "s", length[1])
}
