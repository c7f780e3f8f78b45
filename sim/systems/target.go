package systems

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
)

// Target is the model of a named target: a [fence.Store] whose version check
// compares what the system compares. Its versions still count writes, so that a
// history shows what really happened.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Target struct {
	store  *fence.Store
	checks fence.Checks
	etag   spec.ETag
	// pasts has each resource's contents in order, where tags are made from them.
	pasts []past
}

type past struct {
	first    fence.Version
	contents []int64
}

// ETag is the kind of tag that a target has, or "" if its versions are no tags.
func ETag(t spec.Target) spec.ETag { return find(targets, t.System).etag(t.ETag) }

// NewTarget returns one copy of a valid scenario's target, for that many
// resources. The coordinator may be nil unless the generation is checked.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func NewTarget(t spec.Target, resources int, coordinator fence.Coordinator) *Target {
	m := &Target{etag: ETag(t), checks: fence.Checks{
		Version: t.Has(
			spec.CheckVersion,
		),
		Generation:     t.Has(spec.CheckGeneration) || t.Has(spec.CheckOwner),
		HighestToken:   t.Has(spec.CheckHighestToken) || t.Fence == spec.OwnFence,
		FencedReads:    t.FencedReads || t.Fence == spec.OwnFence,
		RequireVersion: t.RequirePrecondition,
	}}
	m.store = fence.NewStore(resources, m.checks, coordinator)
	if m.etag == spec.ContentETag {
		m.pasts = make([]past, resources)
	}
	for r := range resources {
		m.Reset(fence.Resource(r), fence.Record{}, 0)
	}
	return m
}

// Store is the store underneath, which holds the records.
func (t *Target) Store() *fence.Store { return t.store }

// Reset sets the whole state of a resource.
func (t *Target) Reset(r fence.Resource, record fence.Record, highest fence.Token) {
	t.store.Reset(r, record, highest)
	if t.pasts != nil {
		t.pasts[r] = past{record.Version, append(t.pasts[r].contents[:0], record.Value.Data)}
	}
}

// Read implements [fence.Target].
func (t *Target) Read(e fence.Envelope) (fence.Record, fence.Refusal) { return t.store.Read(e) }

// Commit implements [fence.Target].
func (t *Target) Commit(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
	if refusal := t.Check(e); refusal != 0 {
		record, _ := t.store.Read(fence.Envelope{Resource: e.Resource})
		return record, refusal
	}
	return t.Apply(e, v), 0
}

// Check is the first half of Commit: every reason to refuse the envelope now.
func (t *Target) Check(e fence.Envelope) fence.Refusal {
	refusal := t.store.Check(e)
	switch {
	case !t.checks.Version || !e.HasExpected:
	case t.etag == spec.WeakETag:
		refusal |= fence.VersionConflict
	case t.etag == spec.ContentETag && t.pasts[e.Resource].cameBack(e.Expected):
		refusal &^= fence.VersionConflict
	}
	return refusal
}

// Recheck is what an UPDATE under Read Committed looks at again once it has the
// row's lock: the row itself, and no other table.
func (t *Target) Recheck(e fence.Envelope) fence.Refusal {
	return t.Check(e) &^ fence.StaleReadGeneration
}

// Apply is the second half of Commit: it stores the value and checks nothing.
func (t *Target) Apply(e fence.Envelope, v fence.Value) fence.Record {
	if t.pasts != nil {
		p := &t.pasts[e.Resource]
		p.contents = append(p.contents, v.Data)
	}
	return t.store.Apply(e, v)
}

// cameBack reports whether the record now holds what it held at version.
func (p *past) cameBack(version fence.Version) bool {
	i := version - p.first
	return version >= p.first && i < fence.Version(len(p.contents)) && p.contents[i] == p.contents[len(p.contents)-1]
}
