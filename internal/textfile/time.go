package textfile

import (
	"bytes"
	"time"
)

// Time is a moment that may have been written without its zone.
type Time struct {
	time.Time
	// Zoned says whether the text gave a zone or an offset.
	Zoned bool
}

// ParseTime reads 2024-03-01T12:00:00.5+01:00 and the looser forms that logs use: slashes in the date, a space
// for the T, a comma before the fraction, and an offset that is shortened, set apart, named or missing.
// A time without a zone is taken to be in local.
//
// time.Parse would need a layout for each form, and a string for each of ten million lines.
func ParseTime(s []byte, local *time.Location) (Time, bool) {
	const shortest = len("2006-01-02T15:04:05")
	if len(s) < shortest || s[4] != s[7] || s[4] != '-' && s[4] != '/' || s[13] != ':' || s[16] != ':' {
		return Time{}, false
	}
	if s[10] != 'T' && s[10] != 't' && s[10] != ' ' {
		return Time{}, false
	}
	var d digits
	year := d.two(s, 99)*100 + d.two(s[2:], 99)
	month := time.Month(d.two(s[5:], 12))
	day := d.two(s[8:], 31)
	hour := d.two(s[11:], 23)
	minute := d.two(s[14:], 59)
	second := d.two(s[17:], 60)
	nanos, zone := cutFraction(s[shortest:])
	offset := d.offset(bytes.TrimPrefix(zone, []byte(" ")))
	if d.bad || month == 0 || day == 0 || day > 28 && time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() != day {
		return Time{}, false
	}
	if len(zone) == 0 {
		return Time{Time: time.Date(year, month, day, hour, minute, second, nanos, local)}, true
	}
	return Time{Time: time.Date(year, month, day, hour, minute, second-offset, nanos, time.UTC), Zoned: true}, true
}

// cutFraction reads the fraction of a second, if s starts with one.
func cutFraction(s []byte) (nanos int, rest []byte) {
	if len(s) < 2 || s[0] != '.' && s[0] != ',' {
		return 0, s
	}
	s = s[1:]
	for scale := int(1e8); len(s) > 0 && isDigit(s[0]); scale /= 10 {
		nanos += int(s[0]-'0') * scale
		s = s[1:]
	}
	return nanos, s
}

// digits reads the numbers in a time, and remembers whether any was bad.
type digits struct{ bad bool }

func (d *digits) two(s []byte, most int) int {
	n := int(s[0]-'0')*10 + int(s[1]-'0')
	if !isDigit(s[0]) || !isDigit(s[1]) || n > most {
		d.bad = true
	}
	return n
}

// offset returns the seconds by which a zone is ahead of UTC.
func (d *digits) offset(zone []byte) int {
	switch string(zone) {
	case "", "Z", "z", "UTC", "utc", "GMT":
		return 0
	}
	if len(zone) < 3 || zone[0] != '+' && zone[0] != '-' {
		d.bad = true
		return 0
	}
	seconds := d.two(zone[1:], 23) * 3600
	rest := bytes.TrimPrefix(zone[3:], []byte(":"))
	if len(rest) >= 2 && isDigit(rest[0]) {
		seconds += d.two(rest, 59) * 60
		rest = rest[2:]
	}
	// A zone's name may follow its offset, as Go and Java print it.
	if len(rest) > 0 && rest[0] != ' ' && rest[0] != '[' {
		d.bad = true
	}
	if zone[0] == '-' {
		return -seconds
	}
	return seconds
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
