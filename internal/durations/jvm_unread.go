package durations

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// longPause is the length from which a collector's line that is not understood is worth a word.
const longPause = time.Second

var (
	jvmCollectorLine = regexp.MustCompile(`GC\(\d+\)|\[(?:gc|safepoint)[\], ]|\[(?:Full )?GC|secs\]`)
	// jvmHarmless marks work that runs beside the program, whole cycles of it, processor times, timers and settings.
	jvmHarmless = regexp.MustCompile(`[Cc]oncurrent|Collection \(|Generation|User=|\[Times:|Application time|Trigger|` +
		`gc,(?:stats|init|ergo|periodic|director)`)
	jvmDecorations = regexp.MustCompile(`\[ *[\d.,]+[mn]?s *\]`)
	jvmLength      = regexp.MustCompile(`(\d+(?:[.,]\d+)?) ?(ns|us|ms|s|secs|seconds)\b`)
)

// unreadLines follows the collector's lines that have a long duration and were not understood. One that is no longer
// than the pause before or after it is taken for a phase of that pause.
type unreadLines struct {
	lastPause time.Duration
	waiting   []loggedPause // for the next pause
	longest   loggedPause
	count     int
}

// other deals with a line from which no pause was read.
func (j *jvmLog) other(line string, number int) error {
	var length time.Duration
	if jvmCollectorLine.MatchString(line) {
		length = longestIn(jvmDecorations.ReplaceAllString(line, ""))
	}
	endsPause := java8Seconds.MatchString(line) && !strings.Contains(line, "[GC concurrent")
	switch {
	case length < longPause:
	case endsPause || jvmPause.MatchString(line):
		return j.in.reject(number, invalidf("not understood",
			"the line seems to be of a pause of up to %s, in a form that is not understood", text.About(length)))
	case length > j.unread.lastPause && !jvmHarmless.MatchString(line):
		j.unread.waiting = append(j.unread.waiting, loggedPause{line: number, pause: pause{length: length}})
	}
	j.in.skip(number, "not a pause")
	return nil
}

func longestIn(line string) time.Duration {
	var longest time.Duration
	for _, found := range jvmLength.FindAllStringSubmatch(line, -1) {
		length, err := pauseLength(found[1], found[2])
		if err == nil {
			longest = max(longest, length)
		}
	}
	return longest
}

func (u *unreadLines) sawPause(length time.Duration) {
	for _, p := range u.waiting {
		if p.length <= length {
			continue
		}
		u.count++
		if p.length > u.longest.length {
			u.longest = p
		}
	}
	u.waiting = u.waiting[:0]
	u.lastPause = length
}

func (u *unreadLines) report(in *input) {
	u.sawPause(0)
	if u.count > 0 {
		in.note(fmt.Sprintf("Left out %s of the collector with a long duration that was not understood; line %d has %s. "+
			"If the program stood still for that time, the longest stalls are missing here.",
			text.Count(u.count, "line"), u.longest.line, text.About(u.longest.length)))
	}
}
