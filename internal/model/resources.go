package model

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// A scenario can have a million resources, of which a run touches a few. So a resource gets its names, and its entry
// in the plan's Setup, only when a run first comes to it. Until then its memory is never written, and costs nothing.

// resourceEntry is one entry of a scenario's resources, which stands for count of them.
type resourceEntry struct {
	spec.Resource
	first fence.Resource
	count int
	// firstAlias is the key of the first alias of the first resource. The others follow it in order.
	firstAlias fence.Key
	// initial is the state of each at the start of a run. It has no name.
	initial    history.ResourceInfo
	operations []operation
	// pick asks which operation a task makes.
	pick scheduler.Question
}

// naming keeps track of the resources that have been named. It is the only part of a plan that runs change.
type naming struct {
	mu    sync.Mutex
	named []atomic.Bool
	all   sync.Once
}

// pool is the resources among which a task picks: first, and every stride after it.
type pool struct {
	first, stride fence.Resource
	// pick has a variant for each.
	pick scheduler.Question
}

func (p *Plan) planResources() {
	total := 0
	for _, given := range p.Scenario.Resources {
		entry := resourceEntry{Resource: given, first: fence.Resource(total), count: max(given.Count, 1)}
		entry.describe()
		p.resources = append(p.resources, entry)
		total += entry.count
	}
	keys := total
	for i := range p.resources {
		entry := &p.resources[i]
		entry.firstAlias = fence.Key(keys)
		keys += entry.count * len(entry.Aliases)
	}
	p.Setup.Resources = make([]history.ResourceInfo, total)
	p.Setup.Keys = make([]string, keys)
	p.naming.named = make([]atomic.Bool, total)
	p.dividePools(1)
}

// dividePools deals the resources out to n pools in turn.
func (p *Plan) dividePools(n int) {
	p.pools = make([]pool, n)
	for i := range p.pools {
		size := (len(p.Setup.Resources) - i + n - 1) / n
		p.pools[i] = pool{
			first:  fence.Resource(i),
			stride: fence.Resource(n),
			pick:   scheduler.Question{Form: scheduler.Which, Variants: make([]string, size)},
		}
	}
}

// describe works out the entry's initial state and its operations, which Validate has checked.
func (e *resourceEntry) describe() {
	e.initial = history.ResourceInfo{
		Class:        cmp.Or(e.Class, "all"),
		Value:        e.Value,
		Version:      fence.Version(e.Version),
		Generation:   fence.Token(e.Generation),
		HighestToken: fence.Token(e.HighestToken),
	}
	if e.Min != nil {
		e.initial.Min = *e.Min
		e.initial.HasMin = true
	}
	if e.Max != nil {
		e.initial.Max = *e.Max
		e.initial.HasMax = true
	}
	if e.Text != "" {
		e.initial.Labels = []string{e.Text}
		e.initial.Value = 0
	}
	e.pick.Form = scheduler.Which
	for _, sentence := range e.Operations {
		verb, operand, _ := strings.Cut(string(sentence), " ")
		mode := set
		if verb == "add" {
			mode = add
		}
		e.addOperation(string(sentence), operation{mode, e.operand(operand)})
	}
}

// operand is the number that an operation carries. For text it is the index of a label.
func (e *resourceEntry) operand(text string) int64 {
	if e.Text == "" {
		n, _ := strconv.ParseInt(text, 10, 64)
		return n
	}
	if !slices.Contains(e.initial.Labels, text) {
		e.initial.Labels = append(e.initial.Labels, text)
	}
	return int64(slices.Index(e.initial.Labels, text))
}

func (e *resourceEntry) addOperation(name string, op operation) {
	e.operations = append(e.operations, op)
	e.pick.Variants = append(e.pick.Variants, name)
}

// aliasKeys is the range of the keys of one resource's aliases.
func (e *resourceEntry) aliasKeys(r fence.Resource) (first, end fence.Key) {
	each := fence.Key(len(e.Aliases))
	first = e.firstAlias + fence.Key(r-e.first)*each
	return first, first + each
}

func (p *Plan) entryOf(r fence.Resource) *resourceEntry {
	if len(p.resources) == 1 {
		return &p.resources[0]
	}
	return &p.resources[sort.Search(len(p.resources), func(i int) bool { return p.resources[i].first > r })-1]
}

// resourceOf is the real resource behind a key.
func (p *Plan) resourceOf(key fence.Key) fence.Resource {
	if int(key) < len(p.Setup.Resources) {
		return fence.Resource(key)
	}
	e := &p.resources[sort.Search(len(p.resources), func(i int) bool { return p.resources[i].firstAlias > key })-1]
	return e.first + fence.Resource(int(key-e.firstAlias)/len(e.Aliases))
}

// keysOf yields every name of a resource.
func (p *Plan) keysOf(r fence.Resource) iter.Seq[fence.Key] {
	return func(yield func(fence.Key) bool) {
		more := yield(fence.Key(r))
		first, end := p.entryOf(r).aliasKeys(r)
		for key := first; more && key < end; key++ {
			more = yield(key)
		}
	}
}

// name makes sure that a resource is in the plan's Setup.
func (p *Plan) name(r fence.Resource) {
	if p.naming.named[r].Load() {
		return
	}
	p.naming.mu.Lock()
	defer p.naming.mu.Unlock()
	if p.naming.named[r].Load() {
		return
	}
	e := p.entryOf(r)
	suffix := ""
	if e.count > 1 {
		suffix = "/" + strconv.Itoa(int(r-e.first)+1)
	}
	info := e.initial
	info.Name = e.Name + suffix
	p.Setup.Resources[r] = info
	p.Setup.Keys[r] = info.Name
	firstAlias, _ := e.aliasKeys(r)
	for i, alias := range e.Aliases {
		p.Setup.Keys[int(firstAlias)+i] = alias + suffix
	}
	pools := fence.Resource(len(p.pools))
	p.pools[r%pools].pick.Variants[r/pools] = info.Name
	p.naming.named[r].Store(true)
}

// nameAll completes the plan's Setup, as a story, a whole history and the user's code need it.
func (p *Plan) nameAll() {
	p.naming.all.Do(func() {
		for r := range p.Setup.Resources {
			p.name(fence.Resource(r))
		}
	})
}

// use gives a resource its initial state when a run first touches it.
func (w *World) use(r fence.Resource) {
	if w.inUse[r] {
		return
	}
	w.inUse[r] = true
	w.used = append(w.used, r)
	w.plan.name(r)
	info := &w.plan.Setup.Resources[r]
	w.resetSystems(r, info)
	for key := range w.plan.keysOf(r) {
		w.keys[key] = keyState{}
		clear(w.quorum.locksOf(key))
		w.leases.Reset(key, info.Generation)
	}
	for t := range w.plan.targets {
		for _, store := range w.stores[t] {
			store.Reset(r, fence.Record{Value: fence.Value{Data: info.Value}, Version: info.Version}, info.HighestToken)
		}
		if w.inboxes != nil {
			*w.inbox(r, uint8(t)) = inbox{}
		}
	}
}
