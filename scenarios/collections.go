package scenarios

import (
	"maps"
	"slices"

	"github.com/fencesim/fencesim/internal/yamltree"
)

// oneOrMore is a list whose only entry may be written without the brackets.
func oneOrMore[V any](entry codec[V]) codec[[]V] {
	c := list(entry)
	readList := c.read
	c.schema = &schema{AnyOf: []*schema{entry.schema, c.schema}, word: entry.schema.word + ", or a list"}
	c.read = func(r *reader, n *node, path string, into *[]V) error {
		if n.Kind == yamltree.Scalar {
			n = &node{Kind: yamltree.List, Pos: n.Pos, Items: []*node{n}}
		}
		return readList(r, n, path, into)
	}
	return c
}

// mapOf is a map whose keys the user chooses. It is written in the order of its keys.
func mapOf[V any](value codec[V]) codec[map[string]V] {
	return codec[map[string]V]{
		schema: mapSchema(value.schema),
		read: func(r *reader, n *node, path string, into *map[string]V) error {
			if n.Kind != yamltree.Map {
				return wrongType(n, path, "names and their values, as in {NAME: value}")
			}
			for _, p := range n.Pairs {
				inner := path + "." + p.Key
				r.places[inner] = p.Pos
				var v V
				if err := value.read(r, p.Value, inner, &v); err != nil {
					return err
				}
				if *into == nil {
					*into = map[string]V{}
				}
				(*into)[p.Key] = v
			}
			return nil
		},
		write: func(w *writer, have, want *map[string]V) *node {
			*have = *want
			if len(*want) == 0 {
				return nil
			}
			n := &node{Kind: yamltree.Map}
			for _, name := range slices.Sorted(maps.Keys(*want)) {
				written := listOf(w, value, []V{(*want)[name]}).Items[0]
				n.Pairs = append(n.Pairs, yamltree.Pair{Key: name, Value: written})
			}
			return n
		},
	}
}

func mapSchema(value *schema) *schema {
	return &schema{Type: types{"object"}, PatternProperties: properties{{"", value}}, word: "names with " + value.word}
}
