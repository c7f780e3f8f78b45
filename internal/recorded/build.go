package recorded

import (
	"cmp"
	"strconv"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// table numbers things from 0 in the order in which they are first met.
type table[K comparable] struct {
	numbers map[K]int
	list    []K
}

func (t *table[K]) number(key K) int {
	n, ok := t.numbers[key]
	if !ok {
		if t.numbers == nil {
			t.numbers = map[K]int{}
		}
		n = len(t.list)
		t.numbers[key] = n
		t.list = append(t.list, key)
	}
	return n
}

// builder numbers a history's names and ids.
type builder struct {
	actors, resources, targets, texts table[string]
	keys, intents                     table[[2]string]
	// labels has a table for each resource whose values are not all whole numbers.
	labels map[string]*table[string]
}

const unknownActor = "an unnamed worker"

// build makes the history that the checkers and the reports read.
func (w *world) build() {
	b := builder{labels: map[string]*table[string]{}}
	b.intents.number([2]string{})
	b.texts.number("")
	var grants fence.GrantID
	stamps := make([]uint32, len(w.events))
	var writes uint32
	for _, e := range w.events {
		b.resources.number(e.Resource)
		b.keys.number([2]string{e.Resource, e.Resource})
		if _, err := strconv.ParseInt(e.Value, 10, 64); err != nil && e.Value != "" && b.labels[e.Resource] == nil {
			b.labels[e.Resource] = &table[string]{}
			b.labels[e.Resource].number("(not recorded)")
		}
		if e.Kind == history.Granted {
			grants++
			e.grant.id = grants
		} else if e.Kind.Commit() {
			writes++
			stamps[e.pos] = writes
		}
	}
	w.history = &history.History{Events: make([]history.Event, len(w.events))}
	tasks := map[string]string{}
	for i, e := range w.events {
		if e.Kind == history.Died && e.Intent == "" {
			e.Intent = tasks[e.Actor]
		} else if e.Kind >= history.Assigned && e.Intent != "" {
			tasks[e.Actor] = e.Intent
		}
		out := b.event(e)
		if e.saw != nil {
			out.Stamp = stamps[e.saw.pos]
		}
		if e.Kind.Commit() {
			out.Basis = out.Stamp
			out.Stamp = stamps[e.pos]
		}
		w.history.Events[i] = out
	}
	w.history.Setup = b.setup(w)
}

func (b *builder) event(e *event) history.Event {
	out := e.Event()
	out.At = e.t
	out.Actor = history.Actor(b.actors.number(cmp.Or(e.Actor, unknownActor)))
	if e.Actor == "" && e.grant != nil {
		out.Actor = history.Actor(b.actors.number(cmp.Or(e.grant.start.Actor, unknownActor)))
	}
	if e.Peer != "" || e.Kind == history.Effect {
		out.Peer = history.Actor(b.actors.number(cmp.Or(e.Peer, "an outside service")))
	}
	out.Resource = fence.Resource(b.resources.number(e.Resource))
	out.Key = fence.Key(b.keys.number([2]string{e.Resource, e.Key}))
	out.Target = uint8(b.targets.number(e.Target))
	out.Text = int32(b.texts.number(e.Text))
	if e.Intent != "" {
		out.Intent = fence.Intent(b.intents.number([2]string{e.Intent}))
	} else if e.Kind.Commit() {
		// Writes with no intent must not pass for one task's.
		out.Intent = fence.Intent(b.intents.number([2]string{"", strconv.Itoa(int(e.pos))}))
	}
	if e.grant != nil {
		out.Grant = e.grant.id
	}
	if e.Kind <= history.Renewed && !e.HasUntil {
		out.Until = fence.Forever
	}
	if labels := b.labels[e.Resource]; labels != nil && e.Value != "" {
		out.Value = int64(labels.number(e.Value))
	} else {
		out.Value, _ = strconv.ParseInt(e.Value, 10, 64)
	}
	return out
}

func (b *builder) setup(w *world) history.Setup {
	s := history.Setup{Texts: b.texts.list, RetryBudget: w.system.retryBudget, MaxHold: w.system.maxHold}
	for _, name := range b.actors.list {
		s.Actors = append(s.Actors, history.ActorInfo{Name: name, Role: history.Service})
	}
	for _, e := range w.history.Events {
		s.Actors[e.Actor].Role = history.Worker
	}
	s.Actors = append(s.Actors, history.ActorInfo{Name: "the coordinator", Role: history.Coordinator})
	for _, name := range b.targets.list {
		// With no placement, only what is wrong for either is a violation.
		s.Targets = append(s.Targets, history.TargetInfo{
			Name:       name,
			Actor:      history.Actor(len(s.Actors)),
			Remote:     w.system.placement != "colocated",
			Replicated: w.system.replicated,
		})
		s.Actors = append(s.Actors, history.ActorInfo{Name: name, Role: history.Target})
	}
	for _, name := range b.resources.list {
		info := history.ResourceInfo{Name: name}
		w.system.resources[name].Bound(&info)
		if labels := b.labels[name]; labels != nil {
			info.Labels = labels.list
		}
		s.Resources = append(s.Resources, info)
	}
	for _, key := range b.keys.list {
		s.Keys = append(s.Keys, key[1])
	}
	return s
}
