package scenarios

import (
	"slices"

	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/spec"
)

var expect = section(
	key("breaks", whole, breakList,
		"The invariants that must be seen broken. Any other must hold. An entry may be `{name: NAME, where: PLACES}`."),
	key("commits", func(x *spec.Expect) *float64 { return &x.Commits }, chance,
		"The least share of tasks that must report a commit, of those that have something to write."),
	key("seed", func(x *spec.Expect) *string { return &x.Seed }, label,
		"The pinned seed on which those breaks are looked for, whatever `--seed` says."),
	key("sees", func(x *spec.Expect) *[]spec.Sight { return &x.Sees }, list(choice[spec.Sight]()),
		"What must happen at least once, or else the search cannot tell."),
)

// expectedBreak is an entry of expect.breaks.
type expectedBreak struct {
	name  invariants.Name
	where []string
}

var breakEntries = list(orName(section(
	key("name", func(x *expectedBreak) *invariants.Name { return &x.name }, invariant,
		"The invariant."),
	key("where", func(x *expectedBreak) *[]string { return &x.where }, oneOrMore(label),
		"The targets, the entries of `resources`, or `outside`, at which it may break. Anywhere else it must hold."),
)))

var breakList = codec[spec.Expect]{
	schema: &schema{Type: types{"array"}, Items: breakEntries.schema.Items, word: "list of invariants"},
	read: func(r *reader, n *node, path string, into *spec.Expect) error {
		var entries []expectedBreak
		if err := breakEntries.read(r, n, path, &entries); err != nil {
			return err
		}
		for i, entry := range entries {
			confined := n.Items[i].Find("where") != nil
			_, wasConfined := into.Where[entry.name]
			if (confined || wasConfined) && slices.Contains(into.Breaks, entry.name) {
				return yamltree.Errorf(n.Items[i].Pos, "%s is listed twice; give all its places in one where", entry.name)
			}
			into.Breaks = append(into.Breaks, entry.name)
			if !confined {
				continue
			}
			if into.Where == nil {
				into.Where = map[invariants.Name][]string{}
			}
			into.Where[entry.name] = entry.where
		}
		return nil
	},
	write: func(w *writer, have, want *spec.Expect) *node {
		have.Where = want.Where
		if len(want.Where) == 0 {
			return list(invariant).write(w, &have.Breaks, &want.Breaks)
		}
		have.Breaks = want.Breaks
		var entries []expectedBreak
		for _, name := range want.Breaks {
			entries = append(entries, expectedBreak{name, want.Where[name]})
		}
		return breakEntries.write(w, new([]expectedBreak), &entries)
	},
}
