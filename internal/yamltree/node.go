// Package yamltree reads YAML or JSON into a small tree that knows the place of
// every value, and writes such a tree as YAML. Scalars stay text as they were
// typed, so that the key decides what 010, no or 1e3 means.
package yamltree

import "fmt"

// Kind is the shape of a node.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// Pos is a place in a file, counted from 1. The zero Pos is the file as a whole.
type Pos struct{ Line, Column int }

// Node is one value.
type Node struct {
	Kind Kind
	Pos  Pos
	Text string
	// Quoted marks a scalar that is text whatever it looks like.
	Quoted bool
	Items  []*Node
	Pairs  []Pair
	// Inline marks a list or a map in brackets or braces.
	Inline bool
}

// Pair is one entry of a map.
type Pair struct {
	Key   string
	Pos   Pos
	Value *Node
}

// Find returns the entry of a map with a key, or nil.
func (n *Node) Find(key string) *Pair {
	for i := range n.Pairs {
		if n.Pairs[i].Key == key {
			return &n.Pairs[i]
		}
	}
	return nil
}

// Error is a mistake at a place.
type Error struct {
	Pos   Pos
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Pos.Line, e.Pos.Column, e.Cause) }

// Errorf makes an [*Error].
func Errorf(at Pos, format string, args ...any) error {
	return &Error{at, fmt.Sprintf(format, args...)}
}
