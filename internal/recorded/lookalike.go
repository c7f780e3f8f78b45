package recorded

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/fencesim/fencesim/internal/text"
)

// At most maxLookalikes sets of names are listed, and the first notedLookalikes get a note.
const maxLookalikes, notedLookalikes = 10_000, 5

var foldCase = cases.Fold()

// fold is the same for names that differ only in spaces, invisible characters, case or Unicode form.
func fold(name string) string {
	visible := func(r rune) rune {
		return either(unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Variation_Selector), -1, r)
	}
	return strings.Map(visible, norm.NFKC.String(foldCase.String(norm.NFKC.String(name))))
}

// likeness is the same for resources whose names look alike, and for one that looks like another's alias.
func (s *system) likeness(resource string) string {
	folded := fold(resource)
	return cmp.Or(s.foldedAliases[folded], folded, resource)
}

// lookalikes gathers the sets of resources that were judged apart, though their names look alike.
type lookalikes struct {
	sets  [][]string
	count int
}

func (l *lookalikes) add(w *world) {
	var likenesses table[string]
	var sets [][]string
	for _, name := range w.resources {
		n := likenesses.number(w.system.likeness(name))
		if n == len(sets) {
			sets = append(sets, nil)
		}
		sets[n] = append(sets[n], name)
	}
	// A header that lists each of them says that they differ.
	unlisted := func(name string) bool { return w.system.aliases[name] == "" }
	for _, names := range sets {
		if len(names) == 1 || !slices.ContainsFunc(names, unlisted) {
			continue
		}
		l.count++
		if len(l.sets) < maxLookalikes {
			l.sets = append(l.sets, names)
		}
	}
}

func (l *lookalikes) notes() []string {
	var notes []string
	for _, names := range l.sets[:min(len(l.sets), notedLookalikes)] {
		var shown []string
		for _, name := range names[:min(len(names), 4)] {
			shown = append(shown, quoteName(name))
		}
		if len(names) > len(shown) {
			shown = append(shown, text.Count(len(names)-len(shown), "other"))
		}
		notes = append(notes, fmt.Sprintf(
			`The resources %s were judged apart, but differ only in spaces, case or Unicode form from each other or from `+
				`an alias. If they are one record, a claim on one does not exclude the other: list them as "aliases" `+
				`under "resources" in a header, and check again.`,
			text.And(shown),
		))
	}
	if l.count > len(notes) {
		notes = append(notes, fmt.Sprintf("In all, %s of resources look alike; --json lists the first %s.",
			text.Count(l.count, "set"), text.Number(len(l.sets))))
	}
	return notes
}

// quoteName spells out the characters of a name that would print just like its normal form.
func quoteName(name string) string {
	name = text.Shorten(name, 120)
	if norm.NFKC.IsNormalString(name) {
		return strconv.Quote(name)
	}
	return strconv.QuoteToASCII(name)
}
