package durations

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// label is a series' label, or with an operator other than "=", a test of one.
type label struct{ name, operator, value string }

// nameLabel holds a metric's own name.
const nameLabel = "__name__"

// cutLabels reads `a="x",b="y"}` and returns what follows the brace.
func cutLabels(s string) (labels []label, rest string, err error) {
	for {
		s = strings.TrimLeft(s, " ,")
		if strings.HasPrefix(s, "}") {
			return labels, s[1:], nil
		}
		quotedName, _ := strconv.QuotedPrefix(s)
		afterName := strings.TrimLeft(s[len(quotedName):], " ")
		if quotedName != "" && (strings.HasPrefix(afterName, ",") || strings.HasPrefix(afterName, "}")) {
			// Prometheus writes a metric's name inside the braces if it has dots or other such characters.
			labels = append(labels, label{nameLabel, "=", unquote(quotedName)})
			s = afterName
			continue
		}
		i := strings.IndexAny(afterName, "=!:")
		if i < 0 {
			return nil, "", errors.New(`labels are written {name="value"}`)
		}
		i += len(s) - len(afterName)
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
		if l.name == nameLabel && l.operator == "=" {
			sel.name = l.value
			continue
		}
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

func (s selector) testsLabel(name string) bool {
	return slices.ContainsFunc(s.tests, func(t labelTest) bool { return key(t.name) == key(name) })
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
