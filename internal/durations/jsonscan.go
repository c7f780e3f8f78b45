package durations

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/fencesim/fencesim/internal/text"
)

// node is a JSON value. Its methods accept nil, so that a path can be followed without checks.
type node struct {
	key      string // within the parent object
	text     string // of a string, a number or a literal, as written
	children []node
	line     int
	kind     byte // '{', '[' or 0
}

func (n *node) get(keys ...string) *node {
	for i := range n.all() {
		if slices.Contains(keys, n.children[i].key) {
			return &n.children[i]
		}
	}
	return nil
}

func (n *node) all() []node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) string() string {
	if n == nil {
		return ""
	}
	return n.text
}

// jsonScanner reads JSON one record at a time. Unlike encoding/json it knows line numbers, bounds
// its memory, and gets past what real exports hold: NaN, comments and a comma after the last item.
type jsonScanner struct {
	in      *input
	text    *bufio.Reader
	window  []byte // what is left of text's buffer
	size    int    // of the window when it was filled
	line    int
	err     error // sticks; once it is set, peek returns 0
	token   []byte
	stack   []node
	keys    map[string]string
	records int // bytes in the current record
	values  int // and values
}

func (in *input) jsonScanner(r *bufio.Reader) *jsonScanner {
	return &jsonScanner{in: in, text: r, line: 1, keys: map[string]string{}}
}

func (s *jsonScanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = s.in.errorf(s.line, format, args...)
	}
	s.window = nil
}

func (s *jsonScanner) fill() bool {
	if s.err != nil {
		return false
	}
	_, _ = s.text.Discard(s.size) // these bytes are in the buffer
	if _, err := s.text.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		s.fail("%w", err)
	}
	s.window, _ = s.text.Peek(s.text.Buffered())
	s.size = len(s.window)
	return s.size > 0
}

// peek returns the next byte that means something, or 0 at the end.
func (s *jsonScanner) peek() byte {
	for comment := false; len(s.window) > 0 || s.fill(); s.window = s.window[1:] {
		switch c := s.window[0]; {
		case c == '\n':
			s.line++
			comment = false
		case c == '/' || c == '`':
			comment = true
		case c > ' ' && !comment:
			return c
		}
	}
	return 0
}

func (s *jsonScanner) unexpected(c byte, wanted string) {
	if c == 0 {
		s.fail("the JSON stops in the middle of a value, so the file looks truncated; export it again")
	}
	s.fail("not valid JSON: found %q where %s should be", c, wanted)
}

// members calls visit for each member of the object or array that starts here. visit reads the value.
func (s *jsonScanner) members(depth int, visit func(key string)) {
	closer := s.window[0] + 2 // of both [ and {
	s.window = s.window[1:]
	if depth >= s.in.limits.depth {
		s.fail("the JSON is nested more than %d deep", s.in.limits.depth)
	}
	for c := s.peek(); c != closer; c = s.peek() {
		var key string
		if closer == '}' {
			key = s.key(c)
		}
		if s.err != nil {
			return
		}
		visit(key)
		c = s.peek()
		if c == ',' {
			s.window = s.window[1:]
		} else if c != closer {
			s.unexpected(c, "a comma or "+string(closer))
			return
		}
	}
	s.window = s.window[1:]
}

func (s *jsonScanner) key(first byte) string {
	if first != '"' {
		s.unexpected(first, "a key in double quotes")
		return ""
	}
	raw := s.quoted()
	key, known := s.keys[string(raw)]
	if !known {
		key = string(raw)
		if len(s.keys) < 1000 && len(key) < 100 {
			s.keys[key] = key
		}
	}
	if c := s.peek(); c != ':' {
		s.unexpected(c, "a colon")
		return ""
	}
	s.window = s.window[1:]
	return key
}

// take moves n bytes to the token, within the limit on a record's size.
func (s *jsonScanner) take(n int) {
	s.token = append(s.token, s.window[:n]...)
	s.window = s.window[n:]
	s.records += n
	if s.records > s.in.limits.record {
		s.fail("one JSON record is larger than %s; write one record for each task", size(s.in.limits.record))
	}
}

func (s *jsonScanner) quoted() []byte {
	s.token = s.token[:0]
	for s.take(1); len(s.window) > 0 || s.fill(); {
		end := bytes.IndexByte(s.window, '"')
		if end < 0 {
			s.take(len(s.window))
			continue
		}
		s.take(end + 1)
		inner := s.token[1 : len(s.token)-1]
		if (len(inner)-len(bytes.TrimRight(inner, `\`)))%2 == 1 {
			continue
		}
		if bytes.IndexByte(inner, '\n') >= 0 {
			s.fail("a string is not closed on its line; a record may be truncated")
		}
		var decoded string
		if bytes.IndexByte(inner, '\\') >= 0 && json.Unmarshal(s.token, &decoded) == nil {
			return []byte(decoded)
		}
		return inner
	}
	s.unexpected(0, "")
	return nil
}

// bare reads a number or a literal. Whether it is a valid one matters only if it is used.
func (s *jsonScanner) bare() []byte {
	s.token = s.token[:0]
	for len(s.window) > 0 || s.fill() {
		n := 0
		for ; n < len(s.window); n++ {
			if c := s.window[n]; !isDigit(c) && c != '.' && c != '-' && c != '+' && c|0x20-'a' >= 26 {
				break
			}
		}
		more := n == len(s.window)
		s.take(n)
		if !more {
			break
		}
	}
	return s.token
}

// record reads a whole value into memory.
func (s *jsonScanner) record(depth int) node {
	s.records = 0
	s.values = 0
	return s.value(depth)
}

func (s *jsonScanner) value(depth int) node {
	c := s.peek()
	n := node{line: s.line}
	s.values++
	if s.values > s.in.limits.values {
		s.fail("one JSON record holds more than %s values; write one record for each task", text.Number(s.in.limits.values))
		return n
	}
	switch c {
	case '{', '[':
		n.kind = c
		base := len(s.stack)
		s.members(depth, func(key string) {
			child := s.value(depth + 1)
			child.key = key
			s.stack = append(s.stack, child)
		})
		n.children = slices.Clone(s.stack[base:])
		s.stack = s.stack[:base]
	case '"':
		n.text = string(s.quoted())
	default:
		n.text = string(s.bare())
		if n.text == "" {
			s.unexpected(c, "a value")
		}
	}
	return n
}
