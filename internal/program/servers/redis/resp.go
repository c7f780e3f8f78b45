package redis

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A command is its name, in upper case, and its arguments.
type command []string

func newCommand(words []string) command {
	words[0] = strings.ToUpper(words[0])
	return words
}

func (c command) encode() []byte {
	data := fmt.Appendf(nil, "*%d\r\n", len(c))
	for _, word := range c {
		data = fmt.Appendf(data, "$%d\r\n%s\r\n", len(word), word)
	}
	return data
}

// A value is one value of RESP, in either version, with any nesting taken out.
type value struct {
	// kind is its first byte.
	kind byte
	// words are the strings and numbers in it, in order. A null has none.
	words []string
	// size is its length in bytes.
	size int
}

func (v value) isError() bool { return v.kind == '-' || v.kind == '!' }

func (v value) text() string { return strings.Join(v.words, " ") }

var errIncomplete = errors.New("the value is not whole")

// afterPushes skips the messages, such as invalidations, that have come before a reply.
func afterPushes(data []byte) []byte {
	for bytes.HasPrefix(data, []byte(">")) {
		push, err := parse(data)
		if err != nil {
			break
		}
		data = data[push.size:]
	}
	return data
}

// parse reads the value at the start of data.
func parse(data []byte) (value, error) {
	var v value
	for pending := 1; pending > 0; pending-- {
		line, _, whole := bytes.Cut(data[v.size:], []byte("\r\n"))
		if !whole {
			return v, errIncomplete
		}
		if len(line) == 0 {
			return v, errors.New("an empty line is not RESP")
		}
		if v.size == 0 {
			v.kind = line[0]
		}
		v.size += len(line) + 2
		count, notNumber := strconv.Atoi(string(line[1:]))
		switch kind := line[0]; {
		case strings.IndexByte("+-:,#(", kind) >= 0:
			v.words = append(v.words, string(line[1:]))
		case kind == '_':
		case notNumber != nil || count > 1<<29 || strings.IndexByte("$=!*~>%", kind) < 0:
			return v, fmt.Errorf("%.40q is not RESP", line)
		case count < 0:
		case strings.IndexByte("$=!", kind) >= 0:
			if len(data) < v.size+count+2 {
				return v, errIncomplete
			}
			v.words = append(v.words, string(data[v.size:v.size+count]))
			v.size += count + 2
		case kind == '%':
			pending += 2 * count
		default:
			pending += count
		}
	}
	return v, nil
}
