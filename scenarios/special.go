package scenarios

import (
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/sim/spec"
)

// The codecs here are of keys that do not map to one field each.

var version = codec[spec.Scenario]{
	schema: &schema{Type: types{"integer"}, Minimum: new(1), Maximum: new(formatVersion), word: "1 or 2"},
	read:   func(*reader, *node, string, *spec.Scenario) error { return nil }, // readVersion has
	write:  func(_ *writer, _, want *spec.Scenario) *node { return formatNumber(float64(max(want.Version, 1))) },
}

// initialValue is a number, or else text.
var initialValue = codec[spec.Resource]{
	schema: &schema{Type: types{"integer", "string"}, word: "whole number or text"},
	read: func(r *reader, n *node, path string, into *spec.Resource) error {
		switch {
		case n.Kind != yamltree.Scalar || n.Text == "":
			return wrongType(n, path, "a whole number, or text such as R12")
		case !n.Quoted && decimal.MatchString(n.Text):
			return integer[int64]().read(r, n, path, &into.Value)
		}
		into.Text = n.Text
		return nil
	},
	write: func(w *writer, have, want *spec.Resource) *node {
		if want.Text != "" {
			return label.write(w, &have.Text, &want.Text)
		}
		return integer[int64]().write(w, &have.Value, &want.Value)
	},
}

var oneTarget = codec[spec.Scenario]{
	schema: target.schema,
	read: func(r *reader, n *node, path string, into *spec.Scenario) error {
		if n.Kind == yamltree.List {
			return yamltree.Errorf(r.places[path], `target takes the keys of one target; for a list, write "targets"`)
		}
		return target.read(r, n, path, &into.Targets[0])
	},
	write: func(w *writer, have, want *spec.Scenario) *node {
		if len(want.Targets) != 1 {
			return nil
		}
		return target.write(w, &have.Targets[0], &want.Targets[0])
	},
}

var manyTargets = codec[spec.Scenario]{
	schema: &schema{Type: types{"array"}, Items: target.schema, word: "list of keys", brief: true},
	read: func(r *reader, n *node, path string, into *spec.Scenario) error {
		if other, ok := r.places["target"]; ok {
			return yamltree.Errorf(r.places[path], "target is given too, on line %d; keep one of them", other.Line)
		}
		if n.Kind != yamltree.List {
			return wrongType(n, path, `a list, or write "target" for one`)
		}
		startTargets(into, len(n.Items))
		for i, item := range n.Items {
			inner := indexed(path, i)
			if len(n.Items) == 1 {
				inner = "target"
			}
			r.places[inner] = item.Pos
			if err := target.read(r, item, inner, &into.Targets[i]); err != nil {
				return err
			}
		}
		return nil
	},
	write: func(w *writer, have, want *spec.Scenario) *node {
		if len(want.Targets) == 1 {
			return nil
		}
		n := &node{Kind: yamltree.List}
		startTargets(have, len(want.Targets))
		for i := range want.Targets {
			item := target.write(w, &have.Targets[i], &want.Targets[i])
			if item == nil {
				item = &node{Kind: yamltree.Map}
			}
			n.Items = append(n.Items, item)
		}
		return n
	},
}

// script differs from other lists in that an empty one is not the same as none.
var script = codec[[]spec.Step]{
	schema: &schema{Type: types{"array"}, Items: &schema{Type: types{"string"}}, word: "list of sentences"},
	read: func(r *reader, n *node, path string, into *[]spec.Step) error {
		err := list(words[spec.Step]()).read(r, n, path, into)
		if *into == nil {
			*into = []spec.Step{}
		}
		return err
	},
	write: func(w *writer, have, want *[]spec.Step) *node {
		*have = *want
		if *want == nil {
			return nil
		}
		n := listOf(w, words[spec.Step](), *want)
		n.Inline = false
		return n
	},
}

const allFaults, noFaults = "all", "none"

var faultList = codec[spec.Scenario]{
	schema: faultsSchema(),
	read: func(r *reader, n *node, path string, into *spec.Scenario) error {
		items := n.Items
		switch {
		case n.Kind == yamltree.Scalar && n.Text == noFaults:
		case n.Kind == yamltree.Scalar && text.Suggest(n.Text, []string{allFaults}) != "":
			items = []*node{n}
		case n.Kind != yamltree.List:
			return wrongType(n, path, "all, none, or a list such as [lease-expiry, delay]")
		}
		into.AllFaults = false
		into.Faults = nil
		for _, item := range items {
			if item.Kind == yamltree.Scalar && item.Text == allFaults {
				into.AllFaults = true
				continue
			}
			inner := indexed(path, len(into.Faults))
			r.places[inner] = item.Pos
			item, err := nameInside(item, inner)
			if err != nil {
				return err
			}
			into.Faults = append(into.Faults, spec.Fault{})
			if err := fault.read(r, item, inner, &into.Faults[len(into.Faults)-1]); err != nil {
				return err
			}
		}
		return nil
	},
	write: func(w *writer, have, want *spec.Scenario) *node {
		same := have.AllFaults == want.AllFaults &&
			listOf(w, fault, have.Faults).String() == listOf(w, fault, want.Faults).String()
		have.AllFaults = want.AllFaults
		have.Faults = want.Faults
		n := listOf(w, fault, want.Faults)
		switch {
		case same && !w.everything:
			return nil
		case want.AllFaults && len(n.Items) == 0:
			return bare(allFaults)
		case want.AllFaults:
			n.Items = slices.Insert(n.Items, 0, bare(allFaults))
		}
		return n
	},
}

// nameInside turns "delay: {rate: 0.1}" into "{name: delay, rate: 0.1}".
func nameInside(n *node, path string) (*node, error) {
	if len(n.Pairs) == 0 || n.Find("name") != nil ||
		slices.ContainsFunc(fault.schema.keys(), func(p property) bool { return p.name == n.Pairs[0].Key }) {
		return n, nil
	}
	p := n.Pairs[0]
	if len(n.Pairs) > 1 {
		return nil, yamltree.Errorf(
			n.Pairs[1].Pos,
			`an entry of faults is one fault; indent this further under %q, or start a new entry with "- "`,
			text.Shorten(p.Key, 40),
		)
	}
	if p.Value.Kind != yamltree.Map && p.Value.Kind != yamltree.Null || p.Value.Find("name") != nil {
		return nil, wrongType(p.Value, path, "settings, as in "+strings.TrimSpace(text.Shorten(p.Key, 40))+": {rate: 0.1}")
	}
	name := yamltree.Pair{Key: "name", Pos: p.Pos, Value: &node{Kind: yamltree.Scalar, Pos: p.Pos, Text: p.Key}}
	return &node{
		Kind:   yamltree.Map,
		Pos:    n.Pos,
		Inline: p.Value.Inline,
		Pairs:  append([]yamltree.Pair{name}, p.Value.Pairs...),
	}, nil
}

func faultsSchema() *schema {
	keys := fault.schema.keys()
	settings := &schema{Type: types{"object", "null"}, Properties: keys[1:], AdditionalProperties: new(false)}
	byName := &schema{
		Type:              types{"object"},
		MinProperties:     1,
		MaxProperties:     1,
		PropertyNames:     keys[0].schema,
		PatternProperties: properties{{"", settings}},
	}
	entry := &schema{AnyOf: append(slices.Clone(fault.schema.AnyOf), &schema{Enum: []string{allFaults}}, byName)}
	return &schema{
		AnyOf: []*schema{{Enum: []string{allFaults, noFaults}}, {Type: types{"array"}, Items: entry}},
		word:  "`all`, `none` or a list",
	}
}
