package logmap

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/yamltree"
)

// template gives one key of an event its value, such as orders/$order_id. With no parts, it leaves the key out.
type template struct {
	key   string
	pos   yamltree.Pos
	parts []part
	// filled is set once some line has had all its fields, and missing is a field that some line lacked.
	filled  bool
	missing *field
}

// part is a field of the log, or else literal text.
type part struct {
	field   *field
	literal string
}

var (
	reference = regexp.MustCompile(`\$(?:\$|\{[^{}]+\}|[\pL\pN_@]+(?:\.[\pL\pN_@]+)*)?`)
	// nameKeys accept any text, so a forgotten $ would give every line the same name, and a wrong verdict.
	nameKeys = []string{"actor", "intent", "resource", "key", "grant", "stamp", "basis", "value"}
)

func (m *Mapping) parseTemplate(pair yamltree.Pair, known []string) (*template, error) {
	n := pair.Value
	switch {
	case !slices.Contains(known, pair.Key):
		return nil, yamltree.Errorf(pair.Pos, "%v", histfile.Unknown("key", pair.Key, known))
	case n.Kind == yamltree.List || n.Kind == yamltree.Map:
		return nil, yamltree.Errorf(n.Pos, "%q takes one text, such as $field; join several reasons with commas", pair.Key)
	}
	t := &template{key: pair.Key, pos: pair.Pos}
	if n.Kind == yamltree.Null || n.Text == "" {
		return t, nil
	}
	end := 0
	for _, found := range reference.FindAllStringIndex(n.Text, -1) {
		t.addLiteral(n.Text[end:found[0]])
		end = found[1]
		name := n.Text[found[0]+1 : end]
		switch name {
		case "":
			return nil, yamltree.Errorf(
				n.Pos,
				"a $ starts a field's name, as in $pod or ${pod-name}; write $$ for the sign",
			)
		case "$":
			t.addLiteral("$")
		default:
			t.parts = append(t.parts, part{field: m.fields.named(strings.Trim(name, "{}"))})
		}
	}
	t.addLiteral(n.Text[end:])
	if slices.ContainsFunc(t.parts, func(p part) bool { return p.field != nil }) {
		return t, nil
	}
	return t, m.checkConstant(pair.Key, n)
}

func (t *template) addLiteral(s string) {
	if s != "" {
		t.parts = append(t.parts, part{literal: s})
	}
}

func (m *Mapping) checkConstant(key string, n *yamltree.Node) error {
	shown := text.Shorten(n.Text, 60)
	if key == "at" || key == "at_earliest" {
		return yamltree.Errorf(n.Pos, "%q comes from a field of the log; write $%s", key, shown)
	}
	if slices.Contains(nameKeys, key) && !n.Quoted {
		return yamltree.Errorf(n.Pos, "write $%s to take %q from the log's field, or put %[1]q in quotes to give "+
			"every event that text", shown, key)
	}
	err := histfile.CheckValue(key, n.Text, m.zone)
	if err != nil {
		return yamltree.Errorf(n.Pos, "%q: %v (a field of the log is written with a $)", key, err)
	}
	return nil
}

// appendValue adds the key's value as JSON, or nothing if the line lacks one of its fields.
func (t *template) appendValue(out []byte) ([]byte, error) {
	if len(t.parts) == 0 {
		return out, nil
	}
	value := ""
	for _, p := range t.parts {
		switch {
		case p.field == nil:
			value += p.literal
		case p.field.conflicting:
			return nil, p.field.conflict()
		case !p.field.present:
			t.missing = p.field
			return out, nil
		default:
			value += p.field.text
		}
	}
	t.filled = true
	if len(t.parts) == 1 && t.parts[0].field != nil && t.parts[0].field.composite {
		return append(out, value...), nil
	}
	return appendString(out, value), nil
}

func appendString(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // it fails only to say that it replaced invalid UTF-8
	return out
}
