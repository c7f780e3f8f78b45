package yamltree

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/fencesim/fencesim/internal/text"
)

// builder turns the parser's tree into ours, resolving aliases and merge keys.
type builder struct {
	anchors map[string]anchor
	// values counts the nodes so far with aliases expanded, and aliased those that aliases added.
	values, aliased int
}

type anchor struct {
	node *Node
	size int
}

func (b *builder) node(from ast.Node, depth int) (*Node, error) {
	if from == nil {
		return &Node{}, nil
	}
	n := &Node{Pos: position(from.GetToken())}
	if depth > maxDepth {
		return nil, tooDeep(n.Pos)
	}
	b.values++
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.StringNode:
		n.Kind = Scalar
		n.Text = from.Value
		n.Quoted = from.Token.Type == token.SingleQuoteType || from.Token.Type == token.DoubleQuoteType
	case *ast.LiteralNode:
		n.Kind = Scalar
		n.Text = from.Value.Value
		n.Quoted = true
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		n.Text = from.GetToken().Value
		n.Kind = Scalar
	case *ast.SequenceNode:
		n.Kind = List
		n.Inline = from.IsFlowStyle
		for _, value := range from.Values {
			item, err := b.node(value, depth+1)
			if err != nil {
				return nil, err
			}
			n.Items = append(n.Items, item)
		}
	case *ast.MappingNode:
		n.Inline = from.IsFlowStyle
		return n, b.entries(n, from.Values, depth)
	case *ast.MappingValueNode:
		return n, b.entries(n, []*ast.MappingValueNode{from}, depth)
	case *ast.MappingKeyNode:
		return b.node(from.Value, depth+1)
	case *ast.AnchorNode:
		before := b.values
		value, err := b.node(from.Value, depth+1)
		b.anchors[from.Name.GetToken().Value] = anchor{value, b.values - before}
		return value, err
	case *ast.AliasNode:
		return b.alias(from.Value.GetToken().Value, n.Pos)
	case *ast.TagNode:
		if _, scalar := from.Value.(ast.ScalarNode); from.Start.Value != "!!str" || !scalar {
			return nil, Errorf(
				n.Pos,
				"the tag %q has no meaning here; remove it, or quote the value",
				text.Shorten(from.Start.Value, 40),
			)
		}
		value, err := b.node(from.Value, depth+1)
		if err == nil {
			n.Kind = value.Kind
			n.Text = value.Text
			n.Quoted = true
		}
		return n, err
	default:
		return nil, Errorf(n.Pos, "cannot read this value; quote it if it is text")
	}
	return n, nil
}

func (b *builder) alias(name string, at Pos) (*Node, error) {
	a, ok := b.anchors[name]
	if !ok {
		return nil, Errorf(
			at,
			"no anchor %q comes before this alias; quote the value if it is text",
			"&"+text.Shorten(name, 40),
		)
	}
	// A long text costs its length each time that it is used.
	size := a.size + len(a.node.Text)/64
	b.values += size
	b.aliased += size
	if b.aliased > maxAliased {
		return nil, Errorf(at, "the aliases of this file stand for more than %s values; use fewer", text.Number(maxAliased))
	}
	return a.node, nil
}

func (b *builder) entries(n *Node, entries []*ast.MappingValueNode, depth int) error {
	n.Kind = Map
	seen := map[string]Pos{}
	var merged []*Node
	for i, entry := range entries {
		at := position(entry.Key.GetToken())
		if i == 0 && !n.Inline {
			n.Pos = at
		}
		value, err := b.node(entry.Value, depth+1)
		if err != nil {
			return err
		}
		if entry.Key.IsMergeKey() {
			if value.Kind == List {
				merged = append(merged, value.Items...)
			} else {
				merged = append(merged, value)
			}
			continue
		}
		key, err := b.node(entry.Key, depth+1)
		if err != nil {
			return err
		}
		if key.Kind != Scalar {
			return Errorf(at, "a key must be a word")
		}
		if first, ok := seen[key.Text]; ok {
			return Errorf(
				at,
				"the key %q is already given on line %d; keep one of them",
				text.Shorten(key.Text, 40),
				first.Line,
			)
		}
		seen[key.Text] = at
		if value.Kind == Null {
			value = &Node{Pos: at}
		}
		n.Pairs = append(n.Pairs, Pair{key.Text, at, value})
	}
	for _, other := range merged {
		if other.Kind != Map {
			return Errorf(other.Pos, "only keys can be merged with <<")
		}
		for _, pair := range other.Pairs {
			if _, ok := seen[pair.Key]; !ok {
				seen[pair.Key] = pair.Pos
				n.Pairs = append(n.Pairs, pair)
			}
		}
	}
	return nil
}
