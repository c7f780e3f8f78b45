package histfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fencesim/fencesim/internal/text"
)

// Member is one key of a line, with its value as JSON.
type Member struct {
	Key   string
	Value []byte
}

// split finds the members of the JSON object on a line, which has no space
// around it. Decoding into a struct would not do: it ignores a key's case, and
// lets a repeated key silently replace the first.
func (r *reader) split(line []byte) error {
	if !utf8.Valid(line) {
		return errors.New("the line is not valid UTF-8; save the file as UTF-8, or as UTF-16 with a byte order mark")
	}
	r.source = *bytes.NewBuffer(line)
	d := &r.decoder
	d.Reset(&r.source, lenient...)
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return notAnObject(line)
	}
	r.members = r.members[:0]
	for d.PeekKind() != '}' {
		name, err := d.ReadValue()
		if err != nil {
			return notAnObject(line)
		}
		word, _ := scalar(name)
		key := r.intern(word)
		value, err := d.ReadValue()
		if err != nil {
			return notAnObject(line)
		}
		end := int(d.InputOffset())
		r.members = append(r.members, Member{key, line[end-len(value) : end]})
	}
	if _, err := d.ReadToken(); err != nil || int(d.InputOffset()) != len(line) {
		return notAnObject(line)
	}
	return nil
}

// lenient leaves a repeated key to the caller, whose message is better, and lets half of a surrogate pair through.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func notAnObject(line []byte) error {
	const shape = "a history has one whole JSON object on each line"
	switch {
	case line[0] == '[' && (len(line) == 1 || json.Valid(line) || line[1] == '{'):
		return errors.New("this is a JSON array, but " + shape + "; convert it with jq -c '.[]'")
	case string(line) == "{":
		return errors.New("this object spans several lines, but " + shape + "; \"jq -c .\" converts it")
	case line[0] != '{':
		return fmt.Errorf("%s is not a JSON object; %s, and a logfmt log needs --map", quoted(line), shape)
	}
	err := json.Unmarshal(line, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && line[len(line)-1] != '}' &&
		int(syntax.Offset) >= len(line) &&
		line[len(line)-1] != ',' {
		return errors.New("the line ends in the middle of its JSON object; if the log was cut short, remove the line")
	}
	return fmt.Errorf("bad JSON: %s; %s", text.Terminal(err.Error()), shape)
}

// scalar is the text of a JSON string or number.
func scalar(raw []byte) ([]byte, error) {
	switch c := raw[0]; {
	case c == '-' || c >= '0' && c <= '9':
		return raw, nil
	case c != '"':
		return nil, fmt.Errorf("%s is neither a string nor a number", quoted(raw))
	case bytes.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1], nil
	}
	var s string
	err := json.Unmarshal(raw, &s)
	return []byte(s), err
}

// quoted shows a piece of a user's file in a message.
func quoted(raw []byte) string {
	return text.Terminal(text.Shorten(string(raw[:min(len(raw), 256)]), 60))
}
