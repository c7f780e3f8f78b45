package servers

import "strings"

// Match reports whether the whole of s fits a pattern in which * stands for any text, and returns what each *
// matched. An earlier * matches as little as it can.
func Match(pattern, s string) (matched []string, ok bool) {
	before, pattern, hasStar := strings.Cut(pattern, "*")
	s, ok = strings.CutPrefix(s, before)
	if !hasStar || !ok {
		return nil, ok && s == ""
	}
	for {
		literal, rest, more := strings.Cut(pattern, "*")
		if !more {
			last, ok := strings.CutSuffix(s, literal)
			return append(matched, last), ok
		}
		part, after, found := strings.Cut(s, literal)
		if !found {
			return nil, false
		}
		matched = append(matched, part)
		pattern = rest
		s = after
	}
}

// Find names a key by the first of the patterns that it fits.
func Find(patterns []string, key string) (Named, bool) {
	for _, pattern := range patterns {
		if matched, ok := Match(pattern, key); ok {
			return Named{Name: key, Pattern: pattern, Resource: strings.Join(matched, ":")}, true
		}
	}
	return Named{}, false
}
