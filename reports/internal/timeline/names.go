package timeline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim/history"
)

// nameWidth is the room for an actor's name in a label, and textWidth that for other users' text.
const (
	nameWidth = 13
	textWidth = 19
)

// fullName is an actor's name as a lane has it.
func fullName(h *history.History, a history.Actor) string {
	return strings.TrimPrefix(text.Terminal(narrate.Actor(h, a)), "the ")
}

func shortNames(h *history.History) []string {
	names := make([]string, len(h.Setup.Actors))
	for a := range names {
		names[a] = fullName(h, history.Actor(a))
	}
	return abridgeAll(names, nameWidth)
}

// shortName is an actor's name for a label. No other actor has the same.
func (t *Timeline) shortName(a history.Actor) string {
	if a < 0 || int(a) >= len(t.shortNames) {
		return fullName(t.History, a)
	}
	return t.shortNames[a]
}

// abridge cuts the middle out of a name, since names such as those of pods differ at their ends.
func abridge(name string, width int) string {
	name = text.Terminal(name)
	if term.Width(name) <= width {
		return name
	}
	runes := []rune(name)
	tail := runes[max(0, len(runes)-width):]
	for term.Width(string(tail)) > max(width/2, min(5, width-1)) {
		tail = tail[1:]
	}
	return term.Cut(name, width-term.Width(string(tail))) + string(tail)
}

// abridgeAll fits names to a width, and keeps different names apart.
func abridgeAll(names []string, width int) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = abridge(name, width)
	}
	for _, group := range alike(names, short) {
		shared := []rune(names[group[0]])
		for _, i := range group {
			for !strings.HasPrefix(names[i], string(shared)) {
				shared = shared[:len(shared)-1]
			}
		}
		for _, i := range group {
			short[i] = term.Cut("…"+names[i][len(string(shared)):], width)
		}
	}
	for _, group := range alike(names, short) {
		for _, i := range group {
			number := "#" + strconv.Itoa(i+1)
			short[i] = term.Cut(short[i], width-len(number)) + number
		}
	}
	return short
}

// alike lists the groups of different names that have one short form.
func alike(names, short []string) (groups [][]int) {
	byShort := map[string][]int{}
	for i, s := range short {
		byShort[s] = append(byShort[s], i)
	}
	for _, group := range byShort {
		if slices.ContainsFunc(group, func(i int) bool { return names[i] != names[group[0]] }) {
			groups = append(groups, group)
		}
	}
	return groups
}
