package recorded

import (
	"cmp"
	"slices"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// record gathers the lines about one resource at one target.
type record struct {
	events, commits []*event
	// versions has its commits and touches by version, if every one gives a version.
	versions []*event
}

func (w *world) linkRecords() {
	records := map[[2]string]*record{}
	for _, e := range w.events {
		if !atRecord(e) {
			continue
		}
		key := [2]string{e.Resource, e.Target}
		if records[key] == nil {
			records[key] = &record{}
		}
		e.record = records[key]
		e.record.events = append(e.record.events, e)
		if e.Kind.Commit() {
			e.record.commits = append(e.record.commits, e)
		}
	}
	for _, r := range records {
		r.rankVersions()
		r.linkWrites()
	}
}

func changes(e *event) bool { return e.Kind.Commit() || e.Kind == history.Touched }

// rankVersions lets a record's versions order its writes, if no two share one.
func (r *record) rankVersions() {
	for _, e := range r.events {
		if changes(e) && !e.HasVersion {
			r.versions = nil
			return
		} else if changes(e) {
			r.versions = append(r.versions, e)
		}
	}
	slices.SortStableFunc(r.versions, func(a, b *event) int { return cmp.Compare(a.Version, b.Version) })
	for i := 1; i < len(r.versions); i++ {
		if r.versions[i-1].Version == r.versions[i].Version {
			return
		}
	}
	for i, e := range r.versions {
		e.rank = int32(i + 1)
	}
}

// linkWrites finds the write that each line saw: by its id, else by its version,
// and for a commit that gives neither, through its author's read.
func (r *record) linkWrites() {
	stamps := map[string]*event{}
	stamped := true
	for _, e := range r.commits {
		if _, twice := stamps[e.Stamp]; twice {
			stamps[e.Stamp] = nil
		} else {
			stamps[e.Stamp] = e
		}
		stamped = stamped && e.Stamp != ""
	}
	// The state before the history began goes by the first id that no line
	// wrote, if that is met in time.
	initial := ""
	for _, e := range r.events {
		id := e.Stamp
		version := e.Version
		hasVersion := e.HasVersion
		if e.Kind.Commit() {
			id = e.Basis
			version = e.Expected
			hasVersion = e.Flags&history.HasExpected != 0
		} else if e.Kind == history.Touched {
			continue
		}
		write, written := stamps[id]
		if !written && initial == "" && stamped && (len(r.commits) == 0 || !byClocks(r.commits[0], e)) {
			initial = id
		}
		switch {
		case id != "" && (write != nil || id == initial):
			e.saw = write
			e.sawKnown = true
		case hasVersion && (id == "" || !stamped || written):
			e.saw, e.sawKnown = r.writeAt(version)
		}
		if e.saw == e {
			e.saw = nil
			e.sawKnown = false
		}
	}
	r.linkThroughReads()
}

// writeAt finds the write that the record held at a version.
func (r *record) writeAt(v fence.Version) (*event, bool) {
	i, found := slices.BinarySearchFunc(
		r.versions,
		v,
		func(e *event, v fence.Version) int { return cmp.Compare(e.Version, v) },
	)
	switch {
	case len(r.versions) == 0:
		return nil, len(r.commits) == 0
	case !found:
		return nil, i == 0
	case i+1 < len(r.versions) && r.versions[i+1].Version == v:
		return nil, false
	case r.versions[i].Kind.Commit():
		return r.versions[i], true
	case r.versions[i].rank == 0:
		return nil, false
	}
	for ; i >= 0; i-- {
		if r.versions[i].Kind.Commit() {
			return r.versions[i], true
		}
	}
	return nil, true
}

// linkThroughReads gives a commit what its author read for the same intent and
// under the same grant, if all such reads before it agree. Where they differ,
// the commit may be a late copy that was made from the earlier one.
func (r *record) linkThroughReads() {
	type attempt struct {
		actor, intent string
		grant         *grant
	}
	type seen struct{ first, differs *event }
	reads := map[attempt]seen{}
	for _, e := range r.events {
		if e.Kind != history.Read || e.Flags&history.Verifying != 0 || e.Actor == "" {
			continue
		}
		key := attempt{e.Actor, e.Intent, e.grant}
		switch s := reads[key]; {
		case s.first == nil:
			reads[key] = seen{first: e}
		case s.differs == nil && (!e.sawKnown || e.saw != s.first.saw):
			reads[key] = seen{s.first, e}
		}
	}
	for _, e := range r.commits {
		s := reads[attempt{e.Actor, e.Intent, e.grant}]
		if e.Basis != "" || e.Flags&history.HasExpected != 0 || e.grantAmbiguous || e.grantUncertain || s.first == nil {
			continue
		}
		if s.first.saw != e && !byClocks(e, s.first) && (s.differs == nil || s.differs.saw == e || byClocks(e, s.differs)) {
			e.saw = s.first.saw
			e.sawKnown = s.first.sawKnown
		}
	}
}
