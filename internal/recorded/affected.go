package recorded

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// maxAffected is how many events are listed that surely break an invariant, and how many that may.
const maxAffected = 100_000

// Affected is a resource on which an invariant is broken, or may be.
type Affected struct {
	Resource string
	// Events is in the order in which they were judged.
	Events []AffectedEvent
}

// AffectedEvent is a write or another event at which an invariant is broken, or may be.
type AffectedEvent struct {
	LoggedEvent
	// Broken lists the invariants that it surely breaks, and Suspected those that it may.
	Broken, Suspected []invariants.Name
	// Why explains the first of Broken, or else of Suspected.
	Why string
	// Replaced is the write that a "wrote" line overwrote, if that is known.
	Replaced *LoggedEvent
}

// LoggedEvent is an event in the log's own words. What the line leaves out is empty.
type LoggedEvent struct {
	Place histfile.Place
	Kind  history.Kind
	// At counts from the result's Origin.
	At                           time.Duration
	Actor, Intent, Target, Value string
	Token                        fence.Token
	Version                      *fence.Version
}

func loggedEvent(e *event) LoggedEvent {
	logged := LoggedEvent{
		Place: e.Place, Kind: e.Kind, At: e.At, Actor: e.Actor, Intent: e.Intent, Value: e.Value, Token: e.Token,
	}
	if atRecord(e) && e.Target != unnamedTarget {
		logged.Target = e.Target
	}
	if e.HasVersion {
		logged.Version = new(e.Version)
	}
	return logged
}

// victims gathers the affected events of one batch.
type victims map[*event]*AffectedEvent

// blamer adds the witnesses of one checker to the victims.
type blamer struct {
	victims victims
	events  []*event
	history *history.History
	checker invariants.Checker
	// tasksBlamed is the gravity with which a "settled" line has already blamed the tasks.
	tasksBlamed gravity
}

// blame adds a witness, or for a "settled" line, the tasks that it stands for.
func (b *blamer) blame(found witness, facts *monitor.Facts) {
	name := invariants.Name(b.checker.Name)
	if found.event.Kind != history.Settled {
		b.victims.add(name, found)
		return
	}
	if found.gravity <= b.tasksBlamed {
		return
	}
	b.tasksBlamed = found.gravity
	tasks := b.tasksAtFault(*facts, &b.history.Events[found.event.pos])
	if len(tasks) == 0 {
		b.victims.add(name, found)
	}
	for _, task := range tasks {
		task.gravity = found.gravity
		task.why = either(found.gravity == violated, task.why, mayBeBroken+task.why)
		b.victims.add(name, task)
	}
}

func (v victims) add(name invariants.Name, found witness) {
	victim := v[found.event]
	if victim == nil {
		victim = &AffectedEvent{LoggedEvent: loggedEvent(found.event), Why: found.why}
		v[found.event] = victim
	}
	names := &victim.Suspected
	if found.gravity == violated {
		names = &victim.Broken
		victim.Why = either(len(victim.Broken) == 0, found.why, victim.Why)
	}
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
}

// tasksAtFault asks the checker about each task on its own, since it names only the first. It gives the first event
// of every task that is at fault, with the checker's sentence.
func (b *blamer) tasksAtFault(facts monitor.Facts, settled *history.Event) []witness {
	intents := facts.Intents
	facts.Intents = make([]monitor.Intent, 2)
	if b.checker.Check(&facts, settled) != "" {
		return nil // it does not judge tasks
	}
	var blamed []witness
	asked := make([]bool, len(intents))
	for i, e := range b.events {
		intent := int(b.history.Events[i].Intent)
		if intent == 0 || intent >= len(intents) || asked[intent] {
			continue
		}
		asked[intent] = true
		facts.Intents[1] = intents[intent]
		why := b.checker.Check(&facts, settled)
		if why != "" {
			blamed = append(blamed, witness{event: e, why: why})
		}
	}
	return blamed
}

// affectedList gathers the affected events of a whole history.
type affectedList struct {
	byResource               map[string][]AffectedEvent
	sure, suspected, leftOff int
}

// add takes a batch's victims. replaced gives the write that a write surely overwrote, or nil.
func (l *affectedList) add(v victims, replaced func(*event) *event) {
	if l.byResource == nil {
		l.byResource = map[string][]AffectedEvent{}
	}
	for _, e := range slices.SortedFunc(maps.Keys(v), byPosition) {
		victim := v[e]
		listed := either(len(victim.Broken) > 0, &l.sure, &l.suspected)
		if *listed == maxAffected {
			l.leftOff++
			continue
		}
		*listed++
		if e.Kind == history.Wrote && replaced(e) != nil {
			victim.Replaced = new(loggedEvent(replaced(e)))
		}
		l.byResource[e.Resource] = append(l.byResource[e.Resource], *victim)
	}
}

// sorted puts the resources in the order in which they were first affected.
func (l *affectedList) sorted() []Affected {
	var all []Affected
	for resource, events := range l.byResource {
		all = append(all, Affected{resource, events})
	}
	slices.SortFunc(all, func(a, b Affected) int {
		return cmp.Or(cmp.Compare(a.Events[0].At, b.Events[0].At), cmp.Compare(a.Resource, b.Resource))
	})
	return all
}

// replacedWrites gives a function for [affectedList.add].
func (w *world) replacedWrites() func(*event) *event {
	commits := lanes(w, byRecord, isCommit)
	w.refillBudget()
	return func(e *event) *event {
		previous := commits(e).previous(e)
		if previous == nil || w.contradiction != "" {
			return nil
		}
		return either(w.near(commits(e), e, nil) == "" && w.near(commits(e), previous, nil) == "", previous, nil)
	}
}
