package durations

import (
	"bufio"
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

var jsonStart = regexp.MustCompile(
	"^(\\s|//.*|```.*)*(\\{\\s*([\"'}]|$)|\\[\\s*([\\[{\"\\]]|[-\\d.eE+]+\\s*([,\\]]|$)|null|NaN|$))",
)

func isJSON(in *input) bool { return jsonStart.Match(in.head[:min(len(in.head), 4096)]) }

// hasKeys reports whether the head has each of these as a JSON key.
func (in *input) hasKeys(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(k string) bool {
		return !bytes.Contains(in.head, []byte(`"`+k+`":`)) && !bytes.Contains(in.head, []byte(`"`+k+`" :`))
	})
}

// eachElement visits the records of a file without holding it all in memory. A record is an element
// of an outermost array. An outermost object is a record too, unless it is a wrapper: then the records
// are the elements of the arrays inside it, and path leads to their array.
func (in *input) eachElement(wrapper bool, visit func(path string, record *node) error) error {
	return in.eachPart(wrapper, func(string) {}, visit)
}

// eachPart is eachElement that also names the values of a wrapper that are in none of its arrays.
func (in *input) eachPart(wrapper bool, outside func(path string), visit func(path string, record *node) error) error {
	s := in.jsonScanner(in.text)
	var walk func(path string, depth int, inArray bool)
	walk = func(path string, depth int, inArray bool) {
		switch c := s.peek(); {
		case c == '[' && !inArray:
			s.members(depth, func(string) { walk(path, depth+1, true) })
		case c == '{' && wrapper && !inArray:
			s.members(depth, func(key string) {
				if len(path)+len(key) > longestPath {
					s.fail("%w", errLongPath)
				}
				walk(join(path, key), depth+1, false)
			})
		default:
			if n := s.record(depth); s.err == nil && (inArray || !wrapper) {
				if err := visit(path, &n); err != nil {
					s.err = in.errorf(n.line, "%w", err)
					s.window = nil
				}
			} else {
				outside(path)
			}
		}
		s.records = 0
	}
	for c := s.peek(); c != 0; c = s.peek() {
		switch c {
		case '{', '[':
			walk("", 0, false)
		case ',':
			s.window = s.window[1:]
		default:
			s.unexpected(c, "a record")
		}
	}
	return s.err
}

// longestPath keeps a long path from being paid for again with each small value below it.
const longestPath = 512

var errLongPath = fmt.Errorf(
	"the path to a field is longer than %d bytes; shorten its keys, or leave it out of the export",
	longestPath,
)

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// isWrapper reports whether the file is one object around its records, as {"results": [...]} is,
// and not a series of objects.
func (in *input) isWrapper() bool {
	s := in.jsonScanner(bufio.NewReader(bytes.NewReader(in.head)))
	if s.peek() != '{' {
		return false
	}
	first := s.record(0)
	return s.err != nil || s.peek() == 0 && holdsArray(&first)
}

func holdsArray(n *node) bool {
	return n.kind == '[' || slices.ContainsFunc(n.children, func(child node) bool { return holdsArray(&child) })
}
