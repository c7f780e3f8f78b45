package durations

import (
	"regexp"
	"strings"
	"time"
)

var (
	jvmUptime = regexp.MustCompile(`\[ *(\d+[.,]\d+)(s) *\]|\[ *(\d{1,11})(ms) *\]|(?:^|: )(\d+[.,]\d{3}): [\[A-Z]`)

	// Unified logging, from Java 9 on. ZGC puts the generation before a phase, and also stalls single threads.
	jvmPause  = regexp.MustCompile(`GC\(\d+\) (?:[YyO]: )?Pause |(?:Allocation|Relocation) Stall \(`)
	jvmMillis = regexp.MustCompile(` (\d+[.,]\d+) ?ms$`)

	jvmSafepoint = regexp.MustCompile(
		`Safepoint "[^"]*",.* Total: (\d+) (ns)|application threads were stopped: (\d+[.,]\d+) (s)econds`,
	)
)

func isJVMLog(in *input) bool {
	return in.column == "" && (jvmPause.Match(in.head) || java8Pause.Match(in.head) || jvmSafepoint.Match(in.head))
}

type jvmLog struct {
	*pauseLog
	// pending has the collector's pauses since the last safepoint. The next may include some of them.
	pending []loggedPause
	record  java8Record
	unread  unreadLines
}

// readJVMLog reads the pauses in a HotSpot log, and leaves out the work that ran beside the program.
func readJVMLog(in *input) error {
	p, err := newPauseLog(in, "the collector's pauses")
	if err != nil {
		return err
	}
	j := &jvmLog{pauseLog: p}
	err = p.read(j.line)
	if err == nil && j.record.depth > 0 {
		err = p.truncated(j.record.pause.line)
	}
	if err != nil {
		return err
	}
	j.unread.report(in)
	return j.keepPending()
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
	if safepoint != nil {
		return j.safepoint(j.here(number), safepoint[1]+safepoint[3], safepoint[2]+safepoint[4])
	}
	return j.pauseOrOther(line, number)
}

func (j *jvmLog) pauseOrOther(line string, number int) error {
	switch {
	case jvmPause.MatchString(line):
		length := jvmMillis.FindStringSubmatch(line)
		switch {
		case length != nil && strings.Contains(line, " Stall ("): // of one thread, and so in no safepoint
			return j.add(number, "ms", length[1])
		case length != nil:
			return j.collected(j.here(number), length[1], "ms")
		case strings.Contains(line, "->"): // a pause is announced without its length, and without the heap's change
			return j.truncated(number)
		}
	case java8Pause.MatchString(line) || j.record.depth > 0:
		return j.java8(line, number)
	}
	return j.other(line, number)
}

// collected takes a pause of the collector.
func (j *jvmLog) collected(p loggedPause, number, unit string) error {
	var err error
	p.length, err = pauseLength(number, unit)
	if err != nil {
		return j.notADuration(p.line, number+unit)
	}
	j.unread.sawPause(p.length)
	j.pending = append(j.pending, p)
	if len(j.pending) < chunkSize {
		return nil
	}
	return j.keepPending()
}

// safepoint takes a safepoint in place of the last pauses before it, as far as they fit in it.
func (j *jvmLog) safepoint(s loggedPause, number, unit string) error {
	var err error
	s.length, err = pauseLength(number, unit)
	if err != nil {
		return j.notADuration(s.line, number+unit)
	}
	j.in.file.Selected = "the safepoints, and the collector's pauses outside them"
	const rounding, loggingDelay = time.Millisecond, time.Second
	room := s.length
	for len(j.pending) > 0 {
		p := j.pending[len(j.pending)-1]
		if p.length-rounding > room || p.process != s.process || s.at-p.at-loggingDelay > s.length {
			break
		}
		room -= p.length
		j.pending = j.pending[:len(j.pending)-1]
		j.in.skip(p.line, "a pause within a safepoint")
	}
	j.unread.sawPause(s.length)
	j.pending = append(j.pending, s)
	return j.keepPending()
}

func (j *jvmLog) keepPending() error {
	for _, p := range j.pending {
		err := j.keep(p)
		if err != nil {
			return err
		}
	}
	j.pending = j.pending[:0]
	return nil
}
