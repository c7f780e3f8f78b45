package durations

import (
	"regexp"
	"strings"
)

var (
	java8Pause = regexp.MustCompile(`\[(?:Full GC|GC)(?:--)? +(?:[(\[\d]|pause|remark|cleanup)`)
	// java8Seconds ends a pause or one of its parts.
	java8Seconds = regexp.MustCompile(`, (\d+[.,]\d+) secs\]`)
	java8End     = regexp.MustCompile(java8Seconds.String() + `$`)
	// java8Listing is a line of the heap's addresses or of a class histogram, whose brackets do not pair.
	java8Listing = regexp.MustCompile(`\[0x|^\d+: +\d+ +\d+ `)
)

// java8Record is a pause whose length is yet to come. Details and concurrent phases may break it over several lines,
// and its parts have lengths too. That of the whole stands before the bracket that closes it.
type java8Record struct {
	pause loggedPause
	depth int // of brackets; 0 if no record is open
}

func (j *jvmLog) java8(line string, number int) error {
	r := &j.record
	start := java8Pause.FindStringIndex(line)
	// Only CMS's remark has another collection inside it.
	if start != nil && r.depth > 0 && !strings.Contains(line, "Remark") {
		r.depth = 0
		err := j.truncated(r.pause.line)
		if err != nil {
			return err
		}
	}
	if r.depth == 0 {
		r.pause = j.here(number)
		line = line[start[0]:]
	} else if java8Listing.MatchString(line) {
		return nil
	}
	for i := range len(line) {
		switch line[i] {
		case '[':
			r.depth++
		case ']':
			r.depth--
		}
		if r.depth == 0 {
			return j.closeJava8(line[:i+1], line[i+1:], number)
		}
	}
	return nil
}

func (j *jvmLog) closeJava8(record, rest string, number int) error {
	length := java8End.FindStringSubmatch(record)
	if length == nil {
		return j.truncated(j.record.pause.line)
	}
	err := j.collected(j.record.pause, length[1], "s")
	if err != nil || !java8Seconds.MatchString(rest) {
		return err
	}
	return j.pauseOrOther(rest, number)
}
