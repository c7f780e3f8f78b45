package logmap

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-logfmt/logfmt"

	"github.com/fencesim/fencesim/internal/text"
)

// Every line has these two fields: its file's name as it was given, and its whole text.
const fileField, lineField = "_file", "_line"

// field is one that the mapping uses, with its value on the line that was last scanned.
type field struct {
	name string
	value
}

type value struct {
	text string
	// present is false for a null or an empty text too.
	present bool
	// composite is set if text is a JSON object or array, and conflicting if the line gives two different values.
	composite, conflicting bool
}

func (f *field) conflict() error {
	return fmt.Errorf("the field %q appears twice with different values; rename one", text.Shorten(f.name, 60))
}

// fields is all those that a mapping uses.
type fields struct {
	syntax syntax
	list   []*field
	byName map[string]*field
	// source and decoder are reused for every line.
	source  bytes.Buffer
	decoder jsontext.Decoder
}

// syntax is a way of writing fields on a line.
type syntax struct {
	name string
	scan func(*fields, []byte) error
}

var (
	jsonSyntax   = syntax{"one JSON object", (*fields).scanJSON}
	logfmtSyntax = syntax{"logfmt", (*fields).scanLogfmt}
	// textSyntax has no fields but those that every line has.
	textSyntax = syntax{"text", func(*fields, []byte) error { return nil }}
)

func (fs *fields) named(name string) *field {
	if fs.byName == nil {
		fs.byName = map[string]*field{}
	}
	if fs.byName[name] == nil {
		fs.byName[name] = &field{name: name}
		fs.list = append(fs.list, fs.byName[name])
	}
	return fs.byName[name]
}

func (fs *fields) scan(file string, line []byte) error {
	for _, f := range fs.list {
		f.value = value{}
	}
	err := fs.syntax.scan(fs, line)
	if !utf8.Valid(line) {
		err = errors.New("it is not valid UTF-8")
	}
	fs.replace(fileField, file)
	if fs.byName[lineField] != nil {
		fs.replace(lineField, string(line))
	}
	return err
}

func (fs *fields) replace(name, text string) {
	f := fs.byName[name]
	if f != nil {
		f.value = value{text: text, present: true}
	}
}

func (f *field) set(text string, composite bool) {
	if text != "" {
		conflicting := f.conflicting || f.present && f.text != text
		f.value = value{text: text, present: true, composite: composite, conflicting: conflicting}
	}
}

// mentioned reports whether a line that could not be scanned seems to have one of the fields, in either syntax.
func (fs *fields) mentioned(line []byte) bool {
	return slices.ContainsFunc(fs.list, func(f *field) bool {
		last := f.name[strings.LastIndexByte(f.name, '.')+1:]
		return bytes.Contains(line, []byte(last+"=")) || bytes.Contains(line, []byte(last+`"`))
	})
}

func (fs *fields) scanLogfmt(line []byte) error {
	decoder := logfmt.NewDecoderSize(bytes.NewReader(line), len(line)+1)
	decoder.ScanRecord()
	for decoder.ScanKeyval() {
		f := fs.byName[string(decoder.Key())]
		if f != nil {
			f.set(string(decoder.Value()), false)
		}
	}
	mistake, placed := errors.AsType[*logfmt.SyntaxError](decoder.Err())
	if placed {
		return fmt.Errorf("%s at byte %d", mistake.Msg, mistake.Pos)
	}
	return decoder.Err()
}

// lenient leaves a repeated key to [field.set], and lets half of a surrogate pair through.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (fs *fields) scanJSON(line []byte) error {
	if line[0] != '{' {
		return errors.New("it does not start with {")
	}
	fs.source = *bytes.NewBuffer(line)
	fs.decoder.Reset(&fs.source, lenient...)
	err := fs.scanObject(line, "")
	if err == nil && int(fs.decoder.InputOffset()) != len(line) {
		return errors.New("more follows the object")
	}
	return err
}

// scanObject names the members of nested objects as in order.id.
func (fs *fields) scanObject(line []byte, prefix string) error {
	d := &fs.decoder
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' {
		var key jsontext.Token
		key, err = d.ReadToken()
		if err == nil {
			err = fs.scanMember(line, prefix+key.String())
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

func (fs *fields) scanMember(line []byte, name string) error {
	d := &fs.decoder
	kind := d.PeekKind()
	start := d.InputOffset()
	var err error
	if kind == '{' && slices.ContainsFunc(fs.list, func(f *field) bool { return strings.HasPrefix(f.name, name+".") }) {
		err = fs.scanObject(line, name+".")
	} else {
		err = d.SkipValue()
	}
	f := fs.byName[name]
	if err != nil || f == nil || kind == 'n' {
		return err
	}
	raw := bytes.TrimLeft(line[start:d.InputOffset()], ": \t")
	if kind == '"' {
		raw, _ = jsontext.AppendUnquote(nil, raw) // it fails only to say that it replaced half of a surrogate pair
	}
	f.set(string(raw), kind == '{' || kind == '[')
	return nil
}
