package durations

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/fencesim/fencesim/internal/text"
)

// words splits a column's name, in any style, into lower-case words.
func words(name string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)) {
			b.WriteByte(' ')
		}
		previous = r
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(b.String())
}

// key is the same for timeStamp, "Time Stamp" and TIME_STAMP.
func key(name string) string { return strings.Join(words(name), "") }

func hasWord(name string, any ...string) bool {
	return slices.ContainsFunc(words(name), func(w string) bool { return slices.Contains(any, w) })
}

var (
	durationWords = []string{
		"duration",
		"durations",
		"dur",
		"elapsed",
		"latency",
		"latencies",
		"took",
		"taken",
		"runtime",
		"realtime",
		"walltime",
	}
	startWords = []string{"start", "started", "starttime", "startedat", "begin", "began"}
	endWords   = []string{
		"end",
		"ended",
		"endtime",
		"endedat",
		"finish",
		"finished",
		"finishedat",
		"stop",
		"stopped",
		"complete",
		"completed",
		"completion",
		"done",
	}
	// otherTimeWords mark a time that is not how long the task took.
	otherTimeWords = []string{
		"timestamp",
		"stamp",
		"ts",
		"at",
		"date",
		"epoch",
		"unix",
		"created",
		"timeout",
		"ttl",
		"limit",
		"deadline",
		"interval",
		"age",
	}
	// asideWords mark a length of time that is spent beside the task, or is set for it.
	asideWords = []string{
		"cpu",
		"gpu",
		"gc",
		"sys",
		"utime",
		"stime",
		"delay",
		"delayed",
		"wait",
		"waited",
		"waiting",
		"backoff",
		"retry",
		"queue",
		"queued",
		"queueing",
		"pending",
		"sleep",
		"idle",
		"pause",
		"blocked",
		"lag",
		"jitter",
		"offset",
		"skew",
		"period",
		"timeout",
		"ttl",
		"limit",
		"deadline",
		"interval",
		"budget",
		"threshold",
		"sla",
		"slo",
		"expected",
		"estimated",
		"remaining",
		"uptime",
	}
	// partWords mark one part of a task, unless the name also says that it is the duration.
	partWords = []string{
		"db",
		"sql",
		"io",
		"user",
		"system",
		"dns",
		"tls",
		"connect",
		"ttfb",
		"ttft",
		"lock",
		"lease",
		"setup",
		"init",
		"startup",
	}

	bracketed   = regexp.MustCompile(`[(\[]\s*(?:in )?(\pL+)\s*[)\]]\s*$`)
	runTogether = regexp.MustCompile(`^(?:duration|elapsed|latency|time)(ms|us|ns|millis|secs?|seconds)$`)
	summaryName = regexp.MustCompile(
		`(?i)(^|[^a-z0-9])(p\(?(50|75|9\d+)|median|avg|average|mean|max|maximum|minimum)($|[^a-z0-9])|percentile|quantile|\d\s*(%|th pct)`,
	)
)

// unitOf returns the unit that a name states, as duration_ms and "Time (s)" do, or 0.
func unitOf(name string) time.Duration {
	w := words(name)
	if len(w) == 0 || slices.Contains(w, "per") || strings.Contains(name, "/s") {
		return 0
	}
	last := w[len(w)-1]
	if m := bracketed.FindStringSubmatch(name); m != nil {
		last = m[1]
	} else if m := runTogether.FindStringSubmatch(last); m != nil {
		last = m[1]
	} else if last == "min" || last == "m" || last == "d" || last == "h" {
		return 0 // could be a minimum, metres, or anything
	} else if last == "nano" || last == "micro" || last == "milli" {
		last += "s"
	} else if strings.HasSuffix(w[0], "seconds") {
		last = w[0]
	}
	// A column named "hour" or "day" holds a date's part, not a length of time.
	if slices.Contains([]string{"second", "minute", "hour", "day"}, last) && len(w) == 1 {
		return 0
	}
	unit, _ := text.Unit(last)
	return unit
}

func namesDuration(name string) bool {
	return hasWord(name, durationWords...) || runTogether.MatchString(key(name))
}

// namesSomethingElse recognises a length of time that is plainly not the task's, such as cpu_ms.
func namesSomethingElse(name string) bool {
	return hasWord(name, asideWords...) || hasWord(name, partWords...) && !namesDuration(name)
}

// namesSummary recognises p99, "95%", avg_latency and their kin.
func namesSummary(name string) bool {
	return summaryName.MatchString(name) || summaryName.MatchString(strings.Join(words(name), " "))
}

// lastPart is a JSON field's own name, without the path to it.
func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
