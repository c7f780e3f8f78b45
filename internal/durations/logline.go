package durations

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
)

// The fields that a log line has besides its own. No key can have these names.
const (
	stampField   = "(time)"
	matchField   = "(match)"
	mentionField = "(text)" // is there if the words outside the pairs speak of a timeout
)

// logStamp is a time in ISO 8601, or in the common log format of web servers.
var logStamp = regexp.MustCompile(`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z| ?[-+]\d\d:?\d\d\b)?` +
	`|\d\d/[A-Z][a-z]{2}/\d{4}:\d\d:\d\d:\d\d [-+]\d{4}`)

// stampOf returns the time near the start of a line, if it has one.
func stampOf(line string) string { return logStamp.FindString(line[:min(len(line), 100)]) }

// logFields finds the key=value and key:value pairs of a line, in at most limit fields. A logfmt decoder would not do:
// real lines have their pairs among free text, and an unquoted "=" in every URL.
func logFields(line string, limit int) []node {
	var fields []node
	mentions := false
	prose := 0 // where the text since the last pair starts
	for i := 0; i < len(line) && len(fields) < limit; {
		key, value, length := cutPair(line[i:])
		if length == 0 {
			word := strings.IndexAny(line[i:], wordBreaks)
			if word < 0 {
				break
			}
			i += word + 1
			continue
		}
		mentions = mentions || saysTimeout([]byte(line[prose:i])) || isMessageKey(key) && saysTimeout([]byte(value))
		fields = append(fields, node{key: unusedKey(fields, key), text: value})
		i += length
		prose = i
	}
	if mentions || saysTimeout([]byte(line[prose:])) {
		mention := "timeout"
		if reportsTimeout(line) {
			mention = "timed out"
		}
		fields = append(fields, node{key: mentionField, text: mention})
	}
	return fields
}

var (
	timedOutWords = regexp.MustCompile(`(?i)timed[ _-]?out|(deadline|time[ _-]?limit)[ _-]?exceeded`)
	failureWords  = regexp.MustCompile(`(?i)error|exception|fatal|fail|\bwarn|\berr\b|time-?out after`)
)

// reportsTimeout tells a line that says that a timeout struck from one that only names it, as a setting.
func reportsTimeout(line string) bool {
	return saysTimeout([]byte(line)) && (timedOutWords.MatchString(line) || failureWords.MatchString(line))
}

const wordBreaks = " \t,;|([{"

// isMessageKey also knows the levels, since "WARN: timeout" looks like a pair.
func isMessageKey(key string) bool {
	switch strings.ToLower(key) {
	case "msg", "message", "event", "desc", "info", "warn", "warning", "fatal":
		return true
	}
	return false
}

// unusedKey numbers a key that a line repeats, so that one line is never two tasks.
func unusedKey(fields []node, key string) string {
	line := node{children: fields}
	name := key
	for n := 2; line.get(name) != nil; n++ {
		name = key + "#" + strconv.Itoa(n)
	}
	return name
}

// cutKey returns the key at the start of s, if an = or a : follows it.
func cutKey(s string) (key, rest string) {
	end := 0
	for end < len(s) && (isLetter(s[end]) || s[end] == '_' || end > 0 && (isDigit(s[end]) || s[end] == '.' || s[end] == '-')) {
		end++
	}
	if end == 0 || end > 100 || end == len(s) || s[end] != '=' && s[end] != ':' || strings.HasPrefix(s[end:], "://") {
		return "", s
	}
	return s[:end], s[end:]
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// cutPair reads the pair at the start of s, and returns its length, or 0 if there is none.
func cutPair(s string) (key, value string, length int) {
	key, rest := cutKey(s)
	if key == "" {
		return "", "", 0
	}
	separator := rest[0]
	rest = rest[1:]
	if separator == ':' && strings.HasPrefix(rest, " ") {
		rest = strings.TrimLeft(rest, " ")
		next, _ := cutKey(rest)
		if next != "" { // as in "INFO: took=3s"
			return "", "", 0
		}
	}
	quoted, err := strconv.QuotedPrefix(rest)
	if err == nil && rest[0] == '"' {
		value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		return key, value, len(s) - len(rest) + len(quoted)
	}
	end := spacedDurationEnd(rest, bareValueEnd(rest))
	return key, strings.Trim(strings.TrimRight(rest[:end], closers), `'"`), len(s) - len(rest) + end
}

// spacedDurationEnd moves the end of a value past further words of one duration, as in "102.25 ms" and "1m 45s".
func spacedDurationEnd(s string, end int) int {
	const mostWords = 8
	next := end
	for range mostWords {
		if next == 0 || !isDigit(s[0]) || !strings.HasPrefix(s[next:], " ") {
			break
		}
		wordEnd := next + 1 + bareValueEnd(s[next+1:])
		word := strings.TrimRight(s[next+1:wordEnd], closers)
		_, isUnit := text.Unit(word)
		if !isUnit && !startsWithDigit([]byte(word)) {
			break
		}
		next = wordEnd
		if hasUnit(strings.TrimRight(s[:next], closers)) {
			end = next
		}
	}
	return end
}

// closers are the punctuation that may follow a value.
const closers = ".,:)]}"

// bareValueEnd finds the end of a value without quotes. A comma before a digit is a part of a number.
func bareValueEnd(s string) int {
	for i := range len(s) {
		switch s[i] {
		case ' ', '\t', ';', '|':
			return i
		case ',':
			if i+1 == len(s) || !isDigit(s[i+1]) {
				return i
			}
		}
	}
	return len(s)
}
