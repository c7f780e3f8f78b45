package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/sim/spec"
)

type node = yamltree.Node

// reader is the state of reading one file.
type reader struct {
	// scenario is what has been read so far, over its defaults.
	scenario *spec.Scenario
	dir      string
	// places has the keys as [spec.Error] spells them.
	places map[string]yamltree.Pos
}

// writer is the state of writing one file.
type writer struct {
	// scenario is what a reader would have made of the keys written so far.
	scenario *spec.Scenario
	// everything writes the defaults too.
	everything bool
}

// codec reads, writes and describes one type of value.
type codec[V any] struct {
	schema *schema
	read   func(r *reader, n *node, path string, into *V) error
	// write returns what turns have into want, or nil if they are equal, and
	// changes have as reading that would.
	write func(w *writer, have, want *V) *node
}

// field is one key of the section that fills a T.
type field[T any] struct {
	name string
	codec[T]
}

func key[T, V any](name string, at func(*T) *V, c codec[V], doc string) field[T] {
	described := *c.schema
	described.Description = doc
	return field[T]{name, codec[T]{
		schema: &described,
		read:   func(r *reader, n *node, path string, into *T) error { return c.read(r, n, path, at(into)) },
		write:  func(w *writer, have, want *T) *node { return c.write(w, at(have), at(want)) },
	}}
}

func whole[T any](v *T) *T { return v }

// implying makes a key that changes the defaults of the keys after it: when its
// value departs from the default, apply is called.
func (f field[T]) implying(apply func(*spec.Scenario, *T)) field[T] {
	plain := f.codec
	f.read = func(r *reader, n *node, path string, into *T) error {
		before := *into
		err := plain.read(r, n, path, into)
		if err == nil && plain.write(&writer{}, &before, into) != nil {
			apply(r.scenario, into)
		}
		return err
	}
	f.write = func(w *writer, have, want *T) *node {
		n := plain.write(w, have, want)
		if n != nil {
			apply(w.scenario, have)
		}
		return n
	}
	return f
}

// section is a map of keys. They are read in the order given here, whatever their
// order in the file, so that one may decide the defaults of the next.
func section[T any](fields ...field[T]) codec[T] {
	c := codec[T]{schema: &schema{Type: types{"object", "null"}, AdditionalProperties: new(false), word: "keys"}}
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
		c.schema.Properties = append(c.schema.Properties, property{f.name, f.schema})
	}
	c.read = func(r *reader, n *node, path string, into *T) error {
		if n.Kind != yamltree.Map && n.Kind != yamltree.Null {
			return wrongType(n, path, "keys under it, such as "+names[0])
		}
		for i, p := range n.Pairs {
			if !slices.Contains(names, p.Key) {
				return unknownKey(n, i, path, names)
			}
		}
		for _, f := range fields {
			if p := n.Find(f.name); p != nil {
				inner := strings.TrimPrefix(path+"."+f.name, ".")
				r.places[inner] = p.Pos
				if err := f.read(r, p.Value, inner, into); err != nil {
					return err
				}
			}
		}
		return nil
	}
	c.write = func(w *writer, have, want *T) *node {
		n := &node{Kind: yamltree.Map}
		for _, f := range fields {
			if value := f.write(w, have, want); value != nil {
				n.Pairs = append(n.Pairs, yamltree.Pair{Key: f.name, Value: value})
			}
		}
		if len(n.Pairs) == 0 {
			return nil
		}
		return n
	}
	return c
}

// list is a list whose entries start from their zero value. An empty one is nil.
func list[V any](entry codec[V]) codec[[]V] {
	return codec[[]V]{
		schema: &schema{Type: types{"array"}, Items: entry.schema, word: "list of " + entry.schema.word},
		read: func(r *reader, n *node, path string, into *[]V) error {
			if n.Kind != yamltree.List {
				return wrongType(n, path, "a list, such as [a, b], or [] for none")
			}
			*into = slices.Grow([]V(nil), len(n.Items))[:len(n.Items)]
			for i, item := range n.Items {
				inner := indexed(path, i)
				r.places[inner] = item.Pos
				if err := entry.read(r, item, inner, &(*into)[i]); err != nil {
					return err
				}
			}
			return nil
		},
		write: func(w *writer, have, want *[]V) *node {
			n := listOf(w, entry, *want)
			if !w.everything && len(*have) == len(*want) && listOf(w, entry, *have).String() == n.String() {
				return nil
			}
			*have = *want
			return n
		},
	}
}

func listOf[V any](w *writer, entry codec[V], values []V) *node {
	n := &node{Kind: yamltree.List, Inline: true}
	for i := range values {
		item := entry.write(&writer{scenario: w.scenario}, new(V), &values[i])
		if item == nil { // it is the zero value
			item = entry.write(&writer{scenario: w.scenario, everything: true}, new(V), &values[i])
		}
		n.Inline = n.Inline && item.Kind == yamltree.Scalar
		n.Items = append(n.Items, item)
	}
	return n
}

// optional is a value that may be absent, which differs from zero.
func optional[V any](c codec[V]) codec[*V] {
	return codec[*V]{
		schema: c.schema,
		read: func(r *reader, n *node, path string, into **V) error {
			*into = new(V)
			return c.read(r, n, path, *into)
		},
		write: func(w *writer, have, want **V) *node {
			*have = *want
			if *want == nil {
				return nil
			}
			if n := c.write(w, new(V), *want); n != nil {
				return n
			}
			return c.write(&writer{scenario: w.scenario, everything: true}, new(V), *want)
		},
	}
}

// orName lets an entry that has only a name be written as that name.
func orName[V any](c codec[V]) codec[V] {
	full := *c.schema
	full.Type = types{"object"}
	full.Required = []string{"name"}
	return codec[V]{
		schema: &schema{AnyOf: []*schema{full.Properties[0].schema, &full}, word: "names or keys"},
		read: func(r *reader, n *node, path string, into *V) error {
			if n.Kind == yamltree.Scalar {
				n = &node{Kind: yamltree.Map, Pairs: []yamltree.Pair{{Key: "name", Pos: n.Pos, Value: n}}}
			}
			return c.read(r, n, path, into)
		},
		write: func(w *writer, have, want *V) *node {
			n := c.write(w, have, want)
			if n != nil && len(n.Pairs) == 1 && n.Pairs[0].Key == "name" {
				return n.Pairs[0].Value
			}
			return n
		},
	}
}

func indexed(path string, i int) string { return fmt.Sprintf("%s[%d]", path, i) }

func describe(n *node) string {
	switch n.Kind {
	case yamltree.Null:
		return "nothing"
	case yamltree.List:
		return "a list"
	case yamltree.Map:
		return "a set of keys"
	}
	return fmt.Sprintf("%q", text.Shorten(n.Text, 60))
}

func wrongType(n *node, path, wanted string) error {
	if n.Kind == yamltree.Null {
		return yamltree.Errorf(n.Pos, "%s has no value; remove it, or give it %s", path, wanted)
	}
	return yamltree.Errorf(n.Pos, "%s cannot be %s; give it %s", path, describe(n), wanted)
}

func unknownKey(in *node, i int, path string, known []string) error {
	p := in.Pairs[i]
	way := "the keys here are " + strings.Join(known, ", ")
	near := text.Suggest(p.Key, known)
	switch homes := homesOf(p.Key); {
	case in.Inline && i > 0 && strings.HasSuffix(p.Key, ")") && strings.Contains(in.Pairs[i-1].Value.Text, "("):
		before := in.Pairs[i-1].Value
		return yamltree.Errorf(
			before.Pos,
			"between braces a comma ends a value; put quotes around %q",
			text.Shorten(before.Text+", "+p.Key, 60),
		)
	case len(homes) > 0:
		way = "it belongs " + strings.Join(homes, " or ")
		if near != "" {
			way = fmt.Sprintf("did you mean %q? Otherwise %s", near, way)
		}
	case near != "":
		way = fmt.Sprintf("did you mean %q?", near)
	case strings.Contains(p.Key, ".") && path == "":
		outer, inner, _ := strings.Cut(text.Shorten(p.Key, 60), ".")
		way = fmt.Sprintf("keys are nested, as in %s: {%s: ...}", outer, inner)
	}
	return yamltree.Errorf(p.Pos, "unknown key %q; %s", text.Shorten(p.Key, 60), way)
}
