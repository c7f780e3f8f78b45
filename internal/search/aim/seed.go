// Package aim finds races whose window is too narrow for a seed to hit by chance.
//
// It takes a run, and changes one choice in it: it adds a fault, or gives a wait another length. As that length grows,
// some events of the run move and others stay. [Sweep] works out from the run's own history at which lengths two of
// them change places, and makes a run on each side of every such point. So the number of runs depends on how many
// orders of events there are, and not on how long any of them lasts.
package aim

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Size is how many workers and tasks a run has at most.
type Size struct{ Workers, Tasks int }

// Base is a run before any choice in it is changed. All of its tasks crowd on one resource.
type Base struct {
	Size Size
	Kind Kind
	// Number picks the resource, and drives a Seeded run.
	Number uint64
}

// Kind is what drives a base.
type Kind string

// The kinds of base.
const (
	Seeded Kind = ""
	// Quiet has no fault, and every wait takes its usual time.
	Quiet Kind = "quiet"
	// Slow is Quiet with each first wait at its ninth decile, so that one step can add to several that are long.
	Slow Kind = "slow"
)

// Change is another answer to one question of a run: the Nth that is asked with a verb.
type Change struct {
	Verb    uint8
	Nth     int32
	Variant int32
	Wait    time.Duration
}

// Seed names an aimed run. A zero Verb in its Change means that it is the base itself.
type Seed struct {
	Base
	Change
	// Then has further changes, up to the first whose Verb is zero.
	Then [maxChanges - 1]Change
}

const maxChanges = 6

// change is the seed's change number i.
func (s *Seed) change(i int) *Change {
	if i == 0 {
		return &s.Change
	}
	return &s.Then[i-1]
}

// changes counts them.
func (s *Seed) changes() (n int) {
	for n < maxChanges && s.change(n).Verb != 0 {
		n++
	}
	return n
}

// String gives the seed as "aimed:2x1.quiet0.11.3.0.25599000000": the size, the base, and the fields of each change.
func (s Seed) String() string {
	text := fmt.Sprintf("aimed:%dx%d.%s%d", s.Size.Workers, s.Size.Tasks, s.Kind, s.Number)
	for i := range s.changes() {
		c := s.change(i)
		text += fmt.Sprintf(".%d.%d.%d.%d", c.Verb, c.Nth, c.Variant, c.Wait)
	}
	return text
}

const changePattern = `(?:\.(\d+)\.(\d+)\.(\d+)\.(\d+))?`

var seedPattern = regexp.MustCompile(`^aimed:([1-9])x([1-9])\.(quiet|slow)?(\d+)` + strings.Repeat(changePattern, maxChanges) + `$`)

// Parse reads what String writes, and reports false for any other text.
func Parse(text string) (Seed, bool) {
	match := seedPattern.FindStringSubmatch(text)
	if match == nil {
		return Seed{}, false
	}
	inRange := true
	number := func(group, bits int) uint64 {
		n, err := strconv.ParseUint("0"+match[group], 10, bits)
		inRange = inRange && err == nil
		return n
	}
	change := func(at int) Change {
		return Change{uint8(number(at, 8)), int32(number(at+1, 31)), int32(number(at+2, 31)), time.Duration(number(at+3, 63))}
	}
	base := Base{Size: Size{int(number(1, 8)), int(number(2, 8))}, Kind: Kind(match[3]), Number: number(4, 64)}
	seed := Seed{Base: base}
	for i := range maxChanges {
		*seed.change(i) = change(5 + 4*i)
	}
	return seed, inRange
}
