package durations

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// number is the digits and separators at the start of a cell, such as 1.234,5.
type number struct {
	digits string // with spaces and apostrophes between thousands removed
	rest   string
	mark   byte // the decimal mark that its shape proves, or 0
	doubt  byte // the separator in a number such as 1,234, which could be either
	valid  bool
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func scanNumber(s string) number {
	var digits strings.Builder
	i, spaced := 0, false
	for i < len(s) {
		if c := s[i]; isDigit(c) || c == '.' || c == ',' && i+1 < len(s) && isDigit(s[i+1]) {
			digits.WriteByte(c)
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		next := s[i+size:]
		three := len(next)-len(strings.TrimLeft(next, "0123456789")) == 3
		whole := i > 0 && i < 64 && (spaced || i <= 3) && !strings.ContainsAny(s[:i], ".,")
		if !three || !whole || !unicode.IsSpace(r) && r != '\'' && r != '’' {
			break
		}
		i, spaced = i+size, true
	}
	n := number{digits: digits.String(), rest: s[i:], valid: true}
	last := strings.LastIndexAny(n.digits, ".,")
	if last < 0 {
		return n
	}
	separator := n.digits[last]
	switch first := strings.IndexAny(n.digits, ".,"); {
	case first != last && n.digits[first] == separator:
		n.mark = otherMark(separator)
		n.valid = grouped(n.digits, separator)
	case first != last:
		n.valid = grouped(n.digits[:last], otherMark(separator))
		n.mark = separator
	case grouped(n.digits, separator) && !spaced && !strings.HasPrefix(strings.ToLower(n.rest), "e"):
		n.doubt = separator
	default:
		n.mark = separator
	}
	return n
}

func otherMark(mark byte) byte {
	if mark == '.' {
		return ','
	}
	return '.'
}

// grouped reports whether s is a whole number with the separator between its thousands.
func grouped(s string, separator byte) bool {
	for i, part := range strings.Split(s, string(separator)) {
		if strings.ContainsAny(part, ".,") || len(part) > 3 || i > 0 && len(part) != 3 ||
			i == 0 && (part == "" || part[0] == '0') {
			return false
		}
	}
	return true
}

// notation is how one column writes its numbers.
type notation struct {
	mark       byte // the decimal mark, once it is known
	whole      bool // the format has whole numbers only, so 1.234 cannot be a fraction
	suspicious bool // semicolons suggest a locale in which 1.234 is over a thousand
}

// learn looks for proof of the decimal mark. It accepts proof from other columns only where that
// makes a separator a decimal mark, since a stray "1,2" must not turn 1.234 into a thousand.
func (w *notation) learn(own, others []string) {
	var doubt byte
	for _, cell := range own {
		if n := scanNumber(strings.TrimLeft(cell, ">=≥ ")); w.mark == 0 && n.valid {
			w.mark = n.mark
			doubt = max(doubt, n.doubt)
		}
	}
	if w.mark != 0 || doubt == 0 {
		return
	}
	if w.whole {
		w.mark = otherMark(doubt)
		return
	}
	for _, cell := range others {
		if n := scanNumber(cell); n.valid && n.rest == "" && n.mark == doubt {
			w.mark = doubt
		}
	}
}

// plain rewrites the number that s starts with to have a decimal point and no other separator.
func (w *notation) plain(s string) (string, error) {
	n := scanNumber(s)
	switch {
	case !n.valid:
		return "", invalidf("not a duration", "%s is not a number", quote(s))
	case n.mark != 0 && w.mark != 0 && n.mark != w.mark:
		return "", invalidf(
			"another decimal mark",
			"%s does not have the decimal mark %q that other values or --decimal gave",
			quote(s),
			w.mark,
		)
	case n.mark != 0:
		w.mark = n.mark
	case n.doubt == 0 || w.mark != 0:
	case w.whole:
		w.mark = otherMark(n.doubt)
	case n.doubt == '.' && !w.suspicious:
		w.mark = '.'
	default:
		return "", fmt.Errorf("the %q in %s could be a decimal mark or stand between thousands, and no other value tells; "+
			"name the decimal mark with --decimal point or --decimal comma", n.doubt, quote(s))
	}
	if w.mark == ',' {
		return strings.ReplaceAll(strings.ReplaceAll(n.digits, ".", ""), ",", ".") + decimalPoints(n.rest), nil
	}
	return strings.ReplaceAll(n.digits, ",", "") + decimalPoints(n.rest), nil
}

// decimalPoints mends the seconds of "5m 39,5s" and "0:05:39,5", which have no thousands.
func decimalPoints(s string) string {
	if i := strings.LastIndexByte(s, ','); i > 0 && i+1 < len(s) && isDigit(s[i-1]) && isDigit(s[i+1]) {
		return s[:i] + "." + s[i+1:]
	}
	return s
}
