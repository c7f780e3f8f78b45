package durations

import (
	"errors"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// pauseLog is what the logs of garbage collectors have in common.
type pauseLog struct {
	in *input
	// uptime is that of the last line, and watched the sum of its rises. It falls when the process restarts.
	uptime, watched time.Duration
	// process counts the processes so far, and is 0 until a line has given an uptime.
	process int
	covered coverage
}

// loggedPause is a pause with its place in the log. Its time is an uptime, unless process is 0.
type loggedPause struct {
	pause
	line, process int
}

func (p loggedPause) timed() bool { return p.process > 0 || !p.date.IsZero() }

func newPauseLog(in *input, selected string) (*pauseLog, error) {
	if in.Select != "" || in.Unit != 0 || in.By != "" && !in.byPeriod() {
		return nil, errors.New("a collector's log has one series, with its units; drop --select, --unit and --by, " +
			"or read other figures with --match")
	}
	in.file.Selected = selected
	in.file.Unit = "written in each value"
	return &pauseLog{in: in}, nil
}

// read calls use for each line, and keeps the time that the log covers.
func (p *pauseLog) read(use func(line string, number int) error) error {
	in := p.in
	err := in.eachLogLine(func(line string, number int) error {
		in.at(stampClock.read([]byte(stampOf(line))))
		return use(line, number)
	})
	if in.wantsTimes() {
		in.file.cover(&p.covered)
	}
	return err
}

// reached notes a line's time since the start of its process.
func (p *pauseLog) reached(number, unit string) {
	uptime, err := pauseLength(number, unit)
	if err != nil {
		return
	}
	// Threads write their lines slightly out of order.
	const disorder = time.Second
	switch {
	case p.process == 0:
		p.process++
	case uptime >= p.uptime:
		p.watched += uptime - p.uptime
	case p.uptime-uptime < disorder:
		return
	default:
		p.process++
	}
	p.uptime = uptime
	p.covered.add(p.watched.Microseconds())
}

// here returns a pause of no length at the current line.
func (p *pauseLog) here(line int) loggedPause {
	found := loggedPause{pause: pause{at: p.uptime, date: p.in.clock.now}, line: line, process: p.process}
	if p.process == 0 && found.timed() {
		found.at = found.date.Sub(time.Unix(0, 0))
	}
	return found
}

func (p *pauseLog) keep(found loggedPause) error {
	in := p.in
	if found.timed() {
		in.noteRecord(found.at, 0) // two logs of one process give a pause slightly different lengths
	}
	if in.joinsPauses() && found.timed() {
		return in.holdPause(pauseSeries{process: found.process}, found.pause)
	}
	in.clock.now = found.date
	return in.addTask(nil, found.length, false)
}

// add records a pause that is the sum of its parts.
func (p *pauseLog) add(line int, unit string, parts ...string) error {
	found := p.here(line)
	for _, part := range parts {
		d, err := pauseLength(part, unit)
		if err != nil || d > Unbounded-found.length {
			return p.notADuration(line, part+unit)
		}
		found.length += d
	}
	return p.keep(found)
}

func (p *pauseLog) notADuration(line int, value string) error {
	return p.in.reject(line, invalidf("not a duration", "the pause %s is not a duration", quote(value)))
}

func (p *pauseLog) truncated(line int) error {
	return p.in.reject(line, invalidf("truncated", "the line stops before the length of its pause"))
}

// pauseLength reads a number that the JVM may have written with its locale's decimal comma.
func pauseLength(number, unit string) (time.Duration, error) {
	return text.ParseDuration(strings.Replace(number, ",", ".", 1) + unit)
}
