package timeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// records puts a resource's versions into the words of a step.
type records struct {
	h   *history.History
	log Log
	// logged has what a log last showed of each record. A log may lack writes, so its reads count too.
	logged map[recordKey]loggedRecord
}

type recordKey struct {
	resource fence.Resource
	target   uint8
}

type loggedRecord struct {
	version fence.Version
	words   string
}

func (r *records) describe(event int, facts *monitor.Facts) string {
	h := r.h
	resource := h.Events[event].Resource
	if !hasResource(h, resource) {
		return NotRecorded
	}
	if r.log != nil {
		r.readLine(event)
	}
	var parts []string
	for i, target := range h.Setup.Targets {
		words := r.logged[recordKey{resource, uint8(i)}].words
		if r.log == nil {
			record := facts.Record(resource, uint8(i))
			words = fmt.Sprint(record.Version) + r.value(resource, record.Value)
		}
		if words != "" && len(h.Setup.Targets) > 1 {
			words += " in " + text.Terminal(target.Name)
		}
		if words != "" {
			parts = append(parts, words)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), NotRecorded)
}

func (r *records) readLine(event int) {
	e := &r.h.Events[event]
	if e.Kind < history.Read || e.Kind > history.Deduplicated {
		return
	}
	key := recordKey{e.Resource, e.Target}
	changes := e.Kind.Commit() || e.Kind == history.Touched
	fromReplica := !changes && r.h.Setup.Targets[e.Target].Replicated && e.Version < r.logged[key].version
	hasVersion, hasValue := r.log(event)
	switch {
	case hasVersion && !fromReplica:
		shown := loggedRecord{e.Version, fmt.Sprint(e.Version)}
		if hasValue {
			shown.words += r.value(e.Resource, e.Value)
		}
		r.logged[key] = shown
	case changes:
		delete(r.logged, key)
	}
}

// value follows a version, where the value is more than a counter.
func (r *records) value(resource fence.Resource, value int64) string {
	if info := &r.h.Setup.Resources[resource]; len(info.Labels) == 0 && !info.HasMin && !info.HasMax {
		return ""
	}
	return " (" + text.Terminal(r.h.Setup.ValueText(resource, value)) + ")"
}
