package yamltree

import (
	"strings"

	"github.com/goccy/go-yaml/token"

	"github.com/fencesim/fencesim/internal/text"
)

// Limits on a document. The parser's cost grows with the square of the depth, of
// the keys in one map and of the empty values, and with a key's length times the
// values under it, so all of those are checked before it runs.
const (
	MaxBytes = 8 << 20
	maxMarks = 600_000
	maxDepth = 16
	maxKeys  = 200
	maxKey   = 80
	maxEmpty = 1000
	// maxAliased is how many values all the aliases of a file may stand for.
	maxAliased = 100_000
)

// checkMarks bounds the number of tokens, each of which takes hundreds of bytes.
func checkMarks(source string) error {
	marks := 0
	for _, mark := range []string{"\n", ",", ":", "- ", "-\t", "?", "[", "]", "{", "}", "&", "*", "!", `"`, " '", "''"} {
		marks += strings.Count(source, mark)
	}
	if marks > maxMarks {
		return Errorf(Pos{}, "the file has more than %s lines and separators; is it the right file?", text.Number(maxMarks))
	}
	return nil
}

// level is a list or a map that is open. A bracketed one has no column.
type level struct {
	column, keys, commas int
	braces               bool
}

type shape struct {
	open []level
	// brackets is how many of the open levels are bracketed.
	brackets, empty int
}

func checkShape(tokens token.Tokens) error {
	var s shape
	for _, t := range tokens {
		at := position(t)
		if t.Type == token.MappingValueType && t.Prev != nil {
			at = position(t.Prev)
			if len(t.Prev.Value) > maxKey {
				return Errorf(
					at,
					"unknown key %q; put quotes around text that holds a colon",
					text.Shorten(t.Prev.Value, 40),
				)
			}
		}
		s.see(t, at.Column)
		switch n := len(s.open); {
		case n > maxDepth:
			return tooDeep(at)
		case n > 0 && (s.open[n-1].keys > maxKeys || s.open[n-1].braces && s.open[n-1].commas > maxKeys):
			return Errorf(at, "more than %d keys stand side by side; is this the right file?", maxKeys)
		case s.empty > maxEmpty:
			return Errorf(at, "more than %s values are empty; remove them", text.Number(maxEmpty))
		}
	}
	return nil
}

func (s *shape) see(t *token.Token, column int) {
	last := len(s.open) - 1
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		s.open = append(s.open, level{braces: t.Type == token.MappingStartType})
		s.brackets++
	case token.SequenceEndType, token.MappingEndType:
		if s.brackets > 0 {
			if l := s.open[last]; l.braces && t.PreviousType() != token.MappingStartType {
				s.empty += max(l.commas+1-l.keys, 0)
			}
			s.open = s.open[:last]
			s.brackets--
		}
	case token.CollectEntryType:
		if s.brackets > 0 {
			s.open[last].commas++
		}
	case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
		if s.brackets == 0 {
			s.indentTo(column)
		}
		if t.Type != token.SequenceEntryType {
			s.open[len(s.open)-1].keys++
		}
		if lacksValue(t, column) {
			s.empty++
		}
	}
}

func (s *shape) indentTo(column int) {
	for len(s.open) > 0 && s.open[len(s.open)-1].column > column {
		s.open = s.open[:len(s.open)-1]
	}
	if len(s.open) == 0 || s.open[len(s.open)-1].column < column {
		s.open = append(s.open, level{column: column})
	}
}

// lacksValue reports whether nothing follows the dash or colon t of an entry that starts at column.
func lacksValue(t *token.Token, column int) bool {
	next := t.Next
	for next != nil && next.Type == token.CommentType {
		next = next.Next
	}
	if next == nil || next.Type == token.CollectEntryType || next.Type == token.MappingEndType {
		return true
	}
	listUnderKey := t.Type == token.MappingValueType && next.Type == token.SequenceEntryType &&
		position(next).Column == column
	return position(next).Line > position(t).Line && position(next).Column <= column && !listUnderKey
}

func tooDeep(at Pos) error {
	return Errorf(at, "values are nested more than %d deep; five levels are enough", maxDepth)
}
