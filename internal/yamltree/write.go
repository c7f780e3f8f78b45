package yamltree

import (
	"regexp"
	"strconv"
	"strings"
)

// Write gives a map as a YAML document.
func Write(n *Node) []byte {
	var b strings.Builder
	block(&b, n, "", "")
	return []byte(b.String())
}

// block writes a map or a list, a line for each entry. The first line starts
// with lead and the others with indent.
func block(b *strings.Builder, n *Node, lead, indent string) {
	for _, p := range n.Pairs {
		b.WriteString(lead + keyText(p.Key) + ":")
		lead = indent
		if p.Value.fitsLine() {
			b.WriteString(" " + p.Value.String() + "\n")
			continue
		}
		b.WriteString("\n")
		block(b, p.Value, indent+"  ", indent+"  ")
	}
	for _, item := range n.Items {
		if item.fitsLine() {
			b.WriteString(indent + "- " + item.String() + "\n")
		} else {
			block(b, item, indent+"- ", indent+"  ")
		}
	}
}

// keyText is a key, in quotes if it needs them.
func keyText(key string) string { return (&Node{Kind: Scalar, Text: key, Quoted: true}).inline(true) }

func (n *Node) fitsLine() bool { return n.Inline || len(n.Items)+len(n.Pairs) == 0 }

// String gives the value on one line.
func (n *Node) String() string { return n.inline(false) }

func (n *Node) inline(bracketed bool) string {
	var parts []string
	switch n.Kind {
	case Null:
		return "null"
	case List:
		for _, item := range n.Items {
			parts = append(parts, item.inline(true))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Map:
		for _, p := range n.Pairs {
			parts = append(parts, keyText(p.Key)+": "+p.Value.inline(true))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	misread := n.Quoted && notText.MatchString(n.Text) || bracketed && strings.Contains(n.Text, ",")
	if plain.MatchString(n.Text) && !misread {
		return n.Text
	}
	return strconv.Quote(strings.ToValidUTF8(n.Text, "\uFFFD"))
}

var (
	plain = regexp.MustCompile(`^-?[A-Za-z0-9](?: ?[A-Za-z0-9_./()',+;-])*$`)
	// notText matches what some YAML reader would take for a number, a date, a flag or nothing.
	notText = regexp.MustCompile(`^(?i:[-0-9].*|true|false|yes|no|on|off|y|n|null)$`)
)
