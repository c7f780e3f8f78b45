package scenarios

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/durations"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/scheduler/dist"
)

// errWrongType asks for the usual message about what a key takes.
var errWrongType = errors.New("wrong type")

// scalar makes the codec of a value that is one piece of text. Two values are
// equal if they are written alike.
func scalar[V any](s schema, wanted string, parse func(*reader, string) (V, error), format func(V) *node) codec[V] {
	return codec[V]{
		schema: &s,
		read: func(r *reader, n *node, path string, into *V) (err error) {
			if n.Kind != yamltree.Scalar {
				return wrongType(n, path, wanted)
			}
			*into, err = parse(r, n.Text)
			if errors.Is(err, errWrongType) {
				return wrongType(n, path, wanted)
			} else if err != nil {
				return yamltree.Errorf(n.Pos, "%s: %s", path, text.Shorten(err.Error(), 600))
			}
			return nil
		},
		write: func(w *writer, have, want *V) *node {
			n := format(*want)
			if !w.everything && n.Text == format(*have).Text {
				return nil
			}
			*have = *want
			return n
		},
	}
}

func bare(s string) *node { return &node{Kind: yamltree.Scalar, Text: s} }

func quoted(s string) *node { return &node{Kind: yamltree.Scalar, Text: s, Quoted: true} }

// words is any text. What looks like a number stays as it was typed.
func words[V ~string]() codec[V] {
	return scalar(schema{Type: types{"string", "number"}, word: "text"}, `text, in quotes if it holds ": "`,
		func(_ *reader, s string) (V, error) { return V(s), nil },
		func(v V) *node { return quoted(string(v)) })
}

// oneOf is one of some names. The scenario's validation refuses any other.
func oneOf[V ~string](values []V) codec[V] {
	s := schema{word: "names"}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return scalar(s, "a name, such as "+s.Enum[0],
		func(_ *reader, s string) (V, error) { return V(s), nil },
		func(v V) *node { return quoted(string(v)) })
}

func choice[V interface {
	~string
	Values() []V
}]() codec[V] {
	return oneOf(V("").Values())
}

// firstIfEmpty is a choice whose default, the first of its values, is held as "".
func firstIfEmpty[V interface {
	~string
	Values() []V
}]() codec[V] {
	c := choice[V]()
	write := c.write
	c.write = func(w *writer, have, want *V) *node {
		if w.everything && *want == "" {
			return quoted(string(V("").Values()[0]))
		}
		return write(w, have, want)
	}
	return c
}

// numbered is the name of one of the constants that count from 1.
func numbered[V interface {
	~uint8
	fmt.Stringer
}, P interface {
	*V
	encoding.TextUnmarshaler
}]() codec[V] {
	s := schema{word: "names"}
	for v := V(1); P(new(V)).UnmarshalText([]byte(v.String())) == nil; v++ {
		s.Enum = append(s.Enum, v.String())
	}
	return scalar(s, "a name, such as "+s.Enum[0],
		func(_ *reader, s string) (v V, err error) {
			err = P(&v).UnmarshalText([]byte(text.Shorten(s, 60)))
			return v, err
		},
		func(v V) *node { return quoted(v.String()) })
}

var decimal = regexp.MustCompile(`^[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)

func parseNumber(_ *reader, s string) (float64, error) {
	f, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	if err != nil || !decimal.MatchString(s) {
		return 0, errWrongType
	}
	return f, nil
}

func integer[V int | int64 | uint64]() codec[V] {
	return scalar(schema{Type: types{"integer"}, word: "whole number"}, "a whole number, such as 3",
		func(r *reader, s string) (V, error) {
			f, err := parseNumber(r, s)
			switch {
			case err != nil || f != math.Trunc(f):
				return 0, errWrongType
			case f < 0 && V(0)-1 > 0:
				return 0, fmt.Errorf("%s is negative; use 0 or more", s)
			case math.Abs(f) >= 1<<53 || float64(V(f)) != f:
				return 0, fmt.Errorf("%s is too large", text.Shorten(s, 40))
			}
			return V(f), nil
		},
		func(v V) *node { return bare(fmt.Sprint(v)) })
}

func formatNumber(f float64) *node { return bare(strconv.FormatFloat(f, 'f', -1, 64)) }

var (
	label  = words[string]()
	count  = integer[int]()
	number = scalar(schema{Type: types{"number"}, word: "number"}, "a number, such as 1.1", parseNumber, formatNumber)
	chance = scalar(
		schema{Type: types{"number"}, Minimum: new(0), Maximum: new(1), word: "0 to 1"},
		"a chance from 0 to 1, such as 0.3",
		parseNumber,
		formatNumber,
	)

	onOff = scalar(schema{Type: types{"boolean"}, word: "true or false"}, "true or false",
		func(_ *reader, s string) (bool, error) {
			switch strings.ToLower(s) {
			case "true", "yes", "on":
				return true, nil
			case "false", "no", "off":
				return false, nil
			}
			return false, errWrongType
		},
		func(b bool) *node { return bare(strconv.FormatBool(b)) })

	duration = scalar(timeSchema("duration"), "a duration, such as 30s",
		func(_ *reader, s string) (time.Duration, error) { return text.ParseDuration(s) },
		func(d time.Duration) *node { return bare(text.Duration(d)) })

	offset = scalar(timeSchema("duration"), "a duration, such as 30s or -30s", parseOffset, formatOffset)

	distribution = scalar(timeSchema("distribution"), "a duration or a distribution, such as 4s or uniform(1s, 5s)",
		func(r *reader, s string) (dist.Dist, error) {
			return dist.Parse(s, func(source string) ([]time.Duration, error) { return durations.Load(source, r.dir) })
		},
		func(d dist.Dist) *node { return bare(d.String()) })
)

// parseOffset reads a duration that may have a minus sign.
func parseOffset(_ *reader, s string) (time.Duration, error) {
	size, negative := strings.CutPrefix(s, "-")
	d, err := text.ParseDuration(size)
	if negative {
		d = -d
	}
	return d, err
}

func formatOffset(d time.Duration) *node {
	if d < 0 {
		return bare("-" + text.Duration(-d))
	}
	return bare(text.Duration(d))
}

// timeSchema allows text, and the one number that needs no unit.
func timeSchema(word string) schema {
	return schema{Type: types{"string", "integer"}, Minimum: new(0), Maximum: new(0), word: word}
}
