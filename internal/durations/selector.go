package durations

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// label is a series' label, or with an operator other than "=", a test of one.
type label struct{ name, operator, value string }

// cutLabels reads `a="x",b="y"}` and returns what follows the brace.
func cutLabels(s string) (labels []label, rest string, err error) {
	for {
		s = strings.TrimLeft(s, " ,")
		if strings.HasPrefix(s, "}") {
			return labels, s[1:], nil
		}
		i := strings.IndexAny(s, "=!:")
		if i < 0 {
			return nil, "", errors.New(`labels are written {name="value"}`)
		}
		l := label{name: strings.Trim(s[:i], `" `)}
		value := strings.TrimLeft(s[i:], "=!~:")
		l.operator = s[i : len(s)-len(value)]
		s = strings.TrimLeft(value, " ")
		if quoted, err := strconv.QuotedPrefix(s); err == nil && s[0] == '"' {
			l.value, _ = strconv.Unquote(quoted)
			s = s[len(quoted):]
		} else if end := strings.IndexAny(s, ",}"); end >= 0 {
			// A shell has eaten the quotes, or they are single ones.
			l.value = unquote(strings.TrimSpace(s[:end]))
			s = s[end:]
		} else {
			return nil, "", errors.New(`labels are written {name="value"}`)
		}
		labels = append(labels, l)
	}
}

// selector is a name and tests of its labels, as in name{job="x",code=~"5.."}.
type selector struct {
	name  string
	tests []labelTest
}

type labelTest struct {
	name    string
	pattern *regexp.Regexp
	wanted  bool
}

func parseSelector(s string) (selector, error) {
	name, inner, hasLabels := strings.Cut(s, "{")
	sel := selector{name: strings.TrimSpace(name)}
	if !hasLabels {
		return sel, nil
	}
	labels, rest, err := cutLabels(inner)
	if err != nil || strings.TrimSpace(rest) != "" {
		return sel, fmt.Errorf(`--select %s: write it as name{label="value"}`, quote(s))
	}
	for _, l := range labels {
		switch l.operator {
		case "=", ":", "!=":
			l.value = regexp.QuoteMeta(l.value)
		case "=~", "!~":
		default:
			return sel, fmt.Errorf("--select %s: %q is not one of =, !=, =~ and !~", quote(s), l.operator)
		}
		pattern, err := regexp.Compile("^(?s:" + l.value + ")$")
		if err != nil {
			return sel, fmt.Errorf("--select %s: %w", quote(s), err)
		}
		sel.tests = append(sel.tests, labelTest{l.name, pattern, l.operator[0] != '!'})
	}
	return sel, nil
}

func (s selector) accepts(valueOf func(label string) string) bool {
	for _, t := range s.tests {
		if t.pattern.MatchString(valueOf(t.name)) != t.wanted {
			return false
		}
	}
	return true
}

// noMatch says that the name exists but its labels never pass, and shows the values that they have.
func noMatch(selected string, seen []string) error {
	if len(seen) == 0 {
		return fmt.Errorf("--select %s: nothing has these labels", quote(selected))
	}
	return fmt.Errorf(
		"--select %s: nothing has these labels; the file has %s",
		quote(selected),
		strings.Join(seen[:min(len(seen), 20)], ", "),
	)
}

// remember notes the values that the tested labels have, for noMatch.
func (s selector) remember(seen *names, valueOf func(label string) string) {
	for _, t := range s.tests {
		seen.add(t.name + "=" + quote(valueOf(t.name)))
	}
}
