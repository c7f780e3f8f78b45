package recorded

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// grant gathers the lines about one grant.
type grant struct {
	start *event
	// ends has its releases and reclaims, a derived lapse among them.
	ends             []*event
	forgotten, letGo *event
	// promise is the line that gave its last deadline, or nil if that is unknown.
	promise *event
	// refusal is the first refusal of its release or its renewal.
	refusal *event
	// reentry is a later "granted" line that may be its holder taking it again.
	reentry *event
	// lastExtended is its last renewal or its start, and liveAt the last line at which a renewal shows it to be live.
	lastExtended, liveAt *event
	id                   fence.GrantID
}

// link works out which grant and which write each line speaks of.
func (w *world) link() {
	w.linkGrants()
	w.deriveLapses()
	w.linkRecords()
}

// handle is one way for a line to point at a grant. Fields that it does not use are zero.
type handle struct {
	resource, id, actor, intent string
	token                       fence.Token
}

// handles lists the ways in which a line points at a grant, the most exact first.
func handles(e *event, into []handle) []handle {
	r := e.Resource
	if e.Grant != "" {
		into = append(into, handle{resource: r, id: e.Grant})
	}
	if e.Token != 0 && e.Actor != "" {
		into = append(into, handle{resource: r, token: e.Token, actor: e.Actor})
	} else if e.Token != 0 {
		into = append(into, handle{resource: r, token: e.Token})
	}
	if e.Actor != "" && e.Intent != "" {
		into = append(into, handle{resource: r, actor: e.Actor, intent: e.Intent})
	}
	if e.Actor != "" {
		into = append(into, handle{resource: r, actor: e.Actor})
	}
	if e.Kind <= history.Forgotten {
		into = append(into, handle{resource: r})
	}
	return into
}

// shape says which of its fields a handle uses, for one resource.
type shape struct {
	resource                 string
	id, actor, intent, token bool
}

func (h handle) shape() shape {
	return shape{h.resource, h.id != "", h.actor != "", h.intent != "", h.token != 0}
}

// contradicts reports whether two lines name different grants.
func contradicts(a, b *event) bool {
	return a.Grant != "" && b.Grant != "" && a.Grant != b.Grant ||
		a.Token != 0 && b.Token != 0 && a.Token != b.Token && (a.Grant == "" || b.Grant == "")
}

func (w *world) linkGrants() {
	grants := map[handle][]*grant{}
	shapes := map[shape]int{}
	var ways []handle
	for _, e := range w.events {
		if e.Kind != history.Granted {
			continue
		}
		e.grant = &grant{start: e, lastExtended: e}
		if e.HasUntil {
			e.grant.promise = e
		}
		ways = handles(e, ways[:0])
		if e.Token != 0 && e.Actor != "" {
			ways = append(ways, handle{resource: e.Resource, token: e.Token})
		}
		for _, h := range ways {
			grants[h] = append(grants[h], e.grant)
			shapes[h.shape()]++
		}
	}
	for _, e := range w.events {
		if !underGrant(e) {
			continue
		}
		ways = handles(e, ways[:0])
		for _, h := range ways {
			// A miss settles nothing while some grant's line could not have been hit.
			complete := shapes[h.shape()] == shapes[shape{resource: e.Resource}]
			named := h.id != "" || h.token != 0
			if len(grants[h]) == 0 && !complete {
				continue
			}
			e.pick(grants[h], named)
			if e.grant != nil && (contradicts(e, e.grant.start) || !complete && !named && h.intent == "") {
				e.grantUncertain = true
			}
			break
		}
		if e.grant != nil {
			e.grant.learn(e)
		}
	}
	w.markReentries()
}

// markReentries finds the grants that no line ends, and that the same task is granted again under the same name.
func (w *world) markReentries() {
	latest := map[string]*event{}
	for _, e := range w.events {
		if e.Kind != history.Granted || e.Actor == "" {
			continue
		}
		first := latest[e.Resource]
		latest[e.Resource] = e
		if first != nil && first.Actor == e.Actor && first.Intent == e.Intent && !contradicts(first, e) && len(first.grant.ends) == 0 {
			first.grant.reentry = e
		}
	}
}

// ungrantedWrites counts the writes that match no grant, if the history records grants.
func (w *world) ungrantedWrites() int {
	if !w.system.records[history.Granted] {
		return 0
	}
	count := 0
	for _, e := range w.events {
		if (e.Kind == history.Wrote || e.Kind == history.Added || e.Kind == history.Merged) && e.grant == nil {
			count++
		}
	}
	return count
}

// underGrant reports whether an event can have been done to or under a grant.
func underGrant(e *event) bool {
	switch e.Kind {
	case history.Renewed, history.Released, history.Reclaimed, history.Forgotten:
		return true
	case history.Read,
		history.Wrote,
		history.Added,
		history.Merged,
		history.Refused,
		history.Entered,
		history.Told,
		history.LetGo:
		return e.Flags&history.Verifying == 0 && (e.Grant != "" || !e.HasToken || e.Token != 0) &&
			e.State != history.Proposed
	}
	return false
}

// pick chooses the latest of the grants that fit which was made before the event.
func (e *event) pick(fitting []*grant, named bool) {
	next, _ := slices.BinarySearchFunc(fitting, e, func(g *grant, e *event) int { return byStatedTime(g.start, e) })
	if next == 0 {
		if len(fitting) == 0 || !named && byClocks(e, fitting[0].start) {
			return
		}
		next = 1
	}
	e.grant = fitting[next-1]
	e.grantAmbiguous = next > 1
	e.grantUncertain = next < len(fitting) && !byClocks(e, fitting[next].start) ||
		e.grantAmbiguous && !byClocks(e.grant.start, e)
}

func (g *grant) learn(e *event) {
	if g.refusal == nil && refusesGrant(e) {
		g.refusal = e
	}
	switch e.Kind {
	case history.Released, history.Reclaimed:
		g.ends = append(g.ends, e)
	case history.Forgotten:
		g.forgotten = e
	case history.LetGo:
		g.letGo = e
	case history.Renewed:
		g.learnRenewal(e)
		if !e.HasUntil && g.start.HasTTL {
			e.HasTTL = true
			e.Until = e.At + min(g.start.TTL, fence.Forever-e.At)
			e.HasUntil = true
		}
		if !e.HasUntil {
			g.promise = nil
		} else if g.promise == nil || e.Until >= g.promise.Until {
			g.promise = e
		}
	}
}

// deadlineLag is how much earlier than stated a deadline may be, since a "ttl" counts from the event itself.
func (e *event) deadlineLag() time.Duration { return either(e.HasTTL, e.Lag, 0) }

func (e *event) earliestDeadline() time.Duration { return e.Until - e.deadlineLag() - e.Uncertainty }

// deriveLapses ends each lease at its deadline, if the logs do not record
// reclaims: many coordinators let a key expire without a word.
func (w *world) deriveLapses() {
	last := w.horizon - w.origin()
	read := len(w.events)
	for _, e := range w.events[:read] {
		g := e.grant
		if e.Kind != history.Granted || g.promise == nil || g.promise.earliestDeadline() > last ||
			w.system.records[history.Reclaimed] && g.forgotten == nil {
			continue
		}
		line := *g.promise.Line
		line.Kind = history.Reclaimed
		line.At = line.Until
		line.Lag = g.promise.deadlineLag()
		line.HasLag = line.HasLag && line.HasTTL
		line.Until = 0
		line.Actor = e.Actor
		line.Token = e.Token
		// A lease has lapsed at its deadline, so the lapse goes first in a tie.
		line.Seq = e.Seq - histfile.MaxEvents
		lapse := &event{Line: &line, clock: g.promise.clock, grant: g, derived: true}
		lapse.resetTimes()
		if !slices.ContainsFunc(g.ends, func(end *event) bool { return byClocks(end, lapse) }) {
			g.ends = append(g.ends, lapse)
			w.events = append(w.events, lapse)
		}
	}
	w.lapses = len(w.events) - read
	if w.lapses > 0 {
		slices.SortFunc(w.events, byStatedTime)
	}
}
