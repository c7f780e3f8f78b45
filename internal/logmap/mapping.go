// Package logmap reads an application's own log as a history. A mapping file says which of its lines are events, and
// which of its fields give an event's keys. docs/histories.md defines the format.
package logmap

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a small container, or Windows, has no database of zones

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/yamltree"
)

// Version is that of the mapping format.
const Version = "1"

const maxBytes = 1 << 20

// Mapping is a mapping file. It is a [histfile.Translator], and remembers what it has met for [Mapping.Notes].
type Mapping struct {
	name   string
	files  []string
	zone   *time.Location
	header histfile.Header
	// common has the templates under "fields", which every rule starts from.
	common []*template
	rules  []*rule

	fields  fields
	skipped skipped
	// members and values are reused for every line.
	members []histfile.Member
	values  []byte
}

// Read parses a mapping file. The name is for messages.
func Read(name string, source io.Reader) (*Mapping, error) {
	m := &Mapping{name: name}
	data, err := io.ReadAll(io.LimitReader(source, maxBytes+1))
	if err == nil {
		err = m.parse(data)
	}
	mistake, placed := errors.AsType[*yamltree.Error](err)
	switch {
	case placed:
		return nil, fmt.Errorf("%s: %s", m.place(mistake.Pos), text.Terminal(mistake.Cause))
	case err != nil:
		return nil, fmt.Errorf("%s: %w", text.Terminal(name), err)
	}
	return m, nil
}

func (m *Mapping) place(at yamltree.Pos) string {
	if at.Line == 0 {
		return text.Terminal(m.name)
	}
	return fmt.Sprintf("%s:%d:%d", text.Terminal(m.name), at.Line, at.Column)
}

// Covers reports whether the mapping is for the file at a path.
func (m *Mapping) Covers(file string) bool {
	file = path.Clean(filepath.ToSlash(file))
	return m.files == nil || slices.ContainsFunc(m.files, func(pattern string) bool {
		// A pattern is matched against as many of the path's last parts as it has itself.
		parts := strings.Split(file, "/")
		tail := parts[max(0, len(parts)-1-strings.Count(pattern, "/")):]
		matches, _ := path.Match(pattern, strings.Join(tail, "/")) // parseFiles has checked the pattern
		return matches
	})
}

// Header implements [histfile.Translator].
func (m *Mapping) Header() histfile.Header { return m.header }

// Zone implements [histfile.Translator].
func (m *Mapping) Zone() *time.Location { return m.zone }

// section is a key at the top of a mapping file.
type section struct {
	key   string
	parse func(*Mapping, *yamltree.Node) error
	// example is set if the key is required.
	example string
}

// sections is in the order in which they are read, since a later one may need an earlier.
var sections = []section{
	{"version", (*Mapping).parseVersion, "version: " + Version},
	{"format", (*Mapping).parseFormat, "format: json, logfmt or text"},
	{"files", (*Mapping).parseFiles, ""},
	{"time_zone", (*Mapping).parseZone, ""},
	{"header", (*Mapping).parseHeader, ""},
	{"fields", (*Mapping).parseCommon, ""},
	{"events", (*Mapping).parseRules, "events: [{when: {msg: lock acquired}, event: granted}]"},
}

func (m *Mapping) parse(data []byte) error {
	if len(data) > maxBytes {
		return fmt.Errorf("the file is over %d MiB; --map takes a mapping file, and the logs follow it", maxBytes>>20)
	}
	root, err := yamltree.Read(data)
	if err != nil {
		return err
	}
	if root.Kind != yamltree.Map {
		return yamltree.Errorf(root.Pos, `this is not a mapping file, which has the keys "version", "format" and "events"`)
	}
	err = m.checkKeys(root)
	if err != nil {
		return err
	}
	for _, s := range sections {
		pair := root.Find(s.key)
		switch {
		case pair != nil && pair.Value.Kind != yamltree.Null:
			err = s.parse(m, pair.Value)
		case s.example != "":
			err = fmt.Errorf("the mapping has no %q; write %s", s.key, s.example)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mapping) checkKeys(root *yamltree.Node) error {
	var known []string
	for _, s := range sections {
		known = append(known, s.key)
	}
	// The version comes first: a later one may have keys that this one lacks.
	version := root.Find("version")
	if version != nil {
		err := m.parseVersion(version.Value)
		if err != nil {
			return err
		}
	}
	for _, pair := range root.Pairs {
		if !slices.Contains(known, pair.Key) {
			return yamltree.Errorf(pair.Pos, "%v", histfile.Unknown("key", pair.Key, known))
		}
	}
	return nil
}

func (m *Mapping) parseVersion(n *yamltree.Node) error {
	if strings.TrimSuffix(n.Text, ".0") == Version {
		return nil
	}
	return yamltree.Errorf(n.Pos, "the mapping has version %q, and this simrun reads version %s",
		text.Shorten(n.Text, 20), Version)
}

func (m *Mapping) parseFormat(n *yamltree.Node) error {
	switch n.Text {
	case "json":
		m.fields.syntax = jsonSyntax
	case "logfmt":
		m.fields.syntax = logfmtSyntax
	case "text":
		m.fields.syntax = textSyntax
	default:
		return yamltree.Errorf(n.Pos, "%v", histfile.Unknown("format", n.Text, []string{"json", "logfmt", "text"}))
	}
	return nil
}

func (m *Mapping) parseFiles(n *yamltree.Node) error {
	patterns, err := texts(n)
	for _, pattern := range patterns {
		_, bad := path.Match(pattern, "")
		if bad != nil {
			return yamltree.Errorf(n.Pos, "%q is not a pattern such as worker-*.log", text.Shorten(pattern, 60))
		}
		m.files = append(m.files, path.Clean(pattern))
	}
	return err
}

// texts reads one text, or a list of them.
func texts(n *yamltree.Node) ([]string, error) {
	items := []*yamltree.Node{n}
	if n.Kind == yamltree.List && len(n.Items) > 0 {
		items = n.Items
	}
	var list []string
	for _, item := range items {
		if item.Kind != yamltree.Scalar {
			return nil, yamltree.Errorf(item.Pos, "give a text here, or a list of texts")
		}
		list = append(list, item.Text)
	}
	return list, nil
}

func (m *Mapping) parseZone(n *yamltree.Node) error {
	fixed, err := time.Parse("Z07:00", n.Text)
	if err == nil {
		_, offset := fixed.Zone()
		m.zone = time.FixedZone(n.Text, offset)
		return nil
	}
	m.zone, err = time.LoadLocation(n.Text)
	// "Local" would make the verdict depend on where the log is checked.
	if err != nil || n.Text == "" || n.Text == "Local" {
		return yamltree.Errorf(n.Pos, "unknown time zone %q; give UTC, a name such as Europe/Berlin, "+
			"or an offset such as +01:00", text.Shorten(n.Text, 60))
	}
	return nil
}

func (m *Mapping) parseHeader(n *yamltree.Node) error {
	if n.Kind != yamltree.Map {
		return yamltree.Errorf(n.Pos, `"header" has the keys of a history's header, such as placement: remote`)
	}
	// Each key is first read on its own, so that an error has its place.
	for _, pair := range n.Pairs {
		header, err := histfile.ParseHeader(
			appendJSON(nil, &yamltree.Node{Kind: yamltree.Map, Pairs: []yamltree.Pair{pair}}),
		)
		if err == nil && header.Setup != nil {
			err = errors.New(`only a simulated run has a "setup"`)
		}
		if err != nil {
			return yamltree.Errorf(pair.Pos, "%v", err)
		}
	}
	var err error
	m.header, err = histfile.ParseHeader(appendJSON(nil, n))
	return err
}

// appendJSON writes a tree as JSON. A scalar that is a JSON number or boolean as it stands is written as one.
func appendJSON(out []byte, n *yamltree.Node) []byte {
	switch n.Kind {
	case yamltree.Null:
		return append(out, "null"...)
	case yamltree.List:
		out = append(out, '[')
		for i, item := range n.Items {
			out = appendJSON(appendComma(out, i), item)
		}
		return append(out, ']')
	case yamltree.Map:
		out = append(out, '{')
		for i, pair := range n.Pairs {
			out = append(appendString(appendComma(out, i), pair.Key), ':')
			out = appendJSON(out, pair.Value)
		}
		return append(out, '}')
	}
	if !n.Quoted && json.Valid([]byte(n.Text)) {
		return append(out, n.Text...)
	}
	return appendString(out, n.Text)
}

func appendComma(out []byte, index int) []byte {
	if index == 0 {
		return out
	}
	return append(out, ',')
}
