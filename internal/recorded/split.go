package recorded

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// batches deals a history's lines into parts that can be judged apart.
type batches struct {
	count int
	// of has each line's batch, or everyBatch. It is nil if the history is judged whole.
	of []int32
}

const everyBatch = -1

// inEveryBatch reports whether events of a kind bear on every resource.
func inEveryBatch(k history.Kind) bool {
	return k == history.Died || k == history.Restarted || k == history.Settled
}

func (b batches) lines(log *histfile.Log, batch int) ([]histfile.Line, error) {
	return log.Select(func(seq int) bool { return b.of == nil || b.of[seq] == everyBatch || int(b.of[seq]) == batch })
}

// split makes batches of up to size lines, or of more where more must be judged together.
func (s *survey) split(log *histfile.Log, size int) (batches, error) {
	groups, err := s.group(log)
	if err != nil {
		return batches{}, err
	}
	sizes := make([]int32, len(groups))
	for seq, parent := range groups {
		if parent != everyBatch {
			groups[seq] = groups.root(int32(seq))
			sizes[groups[seq]]++
		}
	}
	b := batches{count: 1, of: groups}
	filled := 0
	for seq, root := range groups {
		switch {
		case root == everyBatch:
		case int(root) < seq:
			b.of[seq] = b.of[root]
		case sizes[seq] > histfile.MaxHeld:
			return b, tooLargeGroup(log, seq, sizes[seq])
		default:
			if filled > 0 && filled+int(sizes[seq]) > size {
				b.count++
				filled = 0
			}
			filled += int(sizes[seq])
			b.of[seq] = int32(b.count - 1)
		}
	}
	return b, nil
}

func tooLargeGroup(log *histfile.Log, first int, size int32) error {
	lines, err := log.Select(func(seq int) bool { return seq == first })
	if err != nil {
		return err
	}
	return lines[0].Errorf(
		`this line's resource, with any that share a task with it, has %s, and at most %s can be judged together; `+
			`give every line its "resource", or check a shorter period`,
		text.Count(size, "event"), text.Number(histfile.MaxHeld),
	)
}

// group joins the lines on which one verdict could depend.
func (s *survey) group(log *histfile.Log) (disjointSets, error) {
	groups := make(disjointSets, log.Len())
	for seq := range groups {
		groups[seq] = int32(seq)
	}
	// Only a hash of each name is kept. Two that collide join their groups, which changes no verdict.
	type mention struct {
		hash uint64
		seq  int32
	}
	mentions := make([]mention, 0, log.Len())
	seed := maphash.MakeSeed()
	for _, nameOf := range s.sharedNames() {
		mentions = mentions[:0]
		err := log.Each(func(l *histfile.Line) error {
			name := nameOf(l)
			if inEveryBatch(l.Kind) {
				groups[l.Seq] = everyBatch
			} else if name != "" {
				mentions = append(mentions, mention{maphash.String(seed, name), l.Seq})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		slices.SortFunc(mentions, func(a, b mention) int { return cmp.Compare(a.hash, b.hash) })
		for i := 1; i < len(mentions); i++ {
			if mentions[i-1].hash == mentions[i].hash {
				groups.join(mentions[i-1].seq, mentions[i].seq)
			}
		}
	}
	return groups, nil
}

// sharedNames lists the names that put two lines in one group, if both give the same.
func (s *survey) sharedNames() []func(*histfile.Line) string {
	if !s.resource.several {
		return []func(*histfile.Line) string{func(*histfile.Line) string { return unnamedResource }}
	}
	names := []func(*histfile.Line) string{
		// Resources that look alike go together, so that their batch can point them out.
		func(l *histfile.Line) string { return s.system.likeness(s.system.resourceOf(l)) },
		func(l *histfile.Line) string { return l.Intent },
	}
	if s.resourceByGrant {
		names = append(names, func(l *histfile.Line) string { return l.Grant })
	}
	if s.resourceByActor {
		names = append(names, func(l *histfile.Line) string { return either(opensOrCloses(l.Kind), l.Actor, "") })
	}
	return names
}

// disjointSets is a union-find structure, with each member's parent. A set's root is its least member.
type disjointSets []int32

func (d disjointSets) root(member int32) int32 {
	for d[member] != member {
		d[member] = d[d[member]]
		member = d[member]
	}
	return member
}

func (d disjointSets) join(a, b int32) {
	a = d.root(a)
	b = d.root(b)
	d[max(a, b)] = min(a, b)
}
