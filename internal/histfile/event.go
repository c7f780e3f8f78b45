// Package histfile is the JSON form of a history: a list of events for a report
// to embed, and a JSON Lines file that reads back whole. The simulator and a
// real system's logs share one vocabulary of lines; docs/histories.md defines it.
package histfile

import (
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Event is the JSON form of a [history.Event], with names in place of indexes.
// A field is present if the event's kind uses it.
type Event struct {
	At       Seconds          `json:"at"`
	Kind     history.Kind     `json:"event"`
	Actor    *string          `json:"actor,omitempty"`
	Intent   fence.Intent     `json:"intent,omitempty"`
	Resource *string          `json:"resource,omitempty"`
	Key      *string          `json:"key,omitempty"`
	Target   *string          `json:"target,omitempty"`
	State    history.State    `json:"state,omitempty"`
	Outcome  *history.Outcome `json:"outcome,omitempty"`
	Fault    history.Fault    `json:"fault,omitempty"`
	Site     history.Site     `json:"site,omitempty"`
	Peer     *string          `json:"peer,omitempty"`
	Grant    fence.GrantID    `json:"grant,omitempty"`
	Token    fence.Token      `json:"token,omitempty"`
	Expected *fence.Version   `json:"expected,omitempty"`
	Version  *fence.Version   `json:"version,omitempty"`
	Value    *int64           `json:"value,omitempty"`
	Stamp    *uint32          `json:"stamp,omitempty"`
	Basis    *uint32          `json:"basis,omitempty"`
	Refusal  []string         `json:"refusal,omitempty"`
	Until    *Seconds         `json:"until,omitempty"`
	Text     *string          `json:"text,omitempty"`

	Verifying    bool `json:"verifying,omitempty"`
	Compensating bool `json:"compensating,omitempty"`
	Reply        bool `json:"reply,omitempty"`
	Copy         bool `json:"copy,omitempty"`
	Lost         bool `json:"lost,omitempty"`
	Late         bool `json:"late,omitempty"`
}

// Seconds is a time that JSON shows as an exact decimal number of seconds, or as
// "never" for [fence.Forever].
type Seconds time.Duration

// MarshalJSON implements [encoding/json.Marshaler].
func (s Seconds) MarshalJSON() ([]byte, error) {
	if time.Duration(s) == fence.Forever {
		return []byte(`"never"`), nil
	}
	var out []byte
	ns := uint64(s)
	if s < 0 {
		out, ns = append(out, '-'), -ns
	}
	out = strconv.AppendUint(out, ns/1e9, 10)
	if ns%1e9 != 0 {
		out = append(append(out, '.'), strings.TrimRight(strconv.FormatUint(1e9+ns%1e9, 10)[1:], "0")...)
	}
	return out, nil
}

// Events gives a history's events, ready to be marshalled. It is never nil.
func Events(h *history.History) []Event {
	if h == nil {
		return []Event{}
	}
	n := namesOf(&h.Setup)
	events := make([]Event, len(h.Events))
	for i := range h.Events {
		events[i] = n.event(h.Events[i])
	}
	return events
}

// event shows a field whose zero has a meaning if the kind uses it, and any
// field that is not zero, so that nothing is lost.
func (n *names) event(e history.Event) Event {
	k := e.Kind
	record := k >= history.Read && k <= history.Deduplicated
	concerned := k != history.Settled && k != history.ClockSet
	out := Event{
		At: Seconds(e.At), Kind: k, Intent: e.Intent, State: e.State, Fault: e.Fault, Site: e.Site,
		Grant: e.Grant, Token: e.Token, Refusal: e.Refusal.Reasons(),

		Actor:    named(n.actors, e.Actor, k != history.Settled),
		Resource: named(n.resources, e.Resource, concerned),
		Key:      named(n.keys, e.Key, k <= history.Forgotten || e.Fault == history.Alias),
		Target:   named(n.targets, e.Target, k >= history.Read && k <= history.Ended || e.State == history.Committing),
		Peer:     named(n.actors, e.Peer, k == history.Effect || k == history.Struck || k == history.Sent),
		Text:     named(n.texts, e.Text, k == history.Noted || e.Site >= history.UserRequest),
		Outcome:  shown(e.Outcome, k == history.Finished),
		Version:  shown(e.Version, record),
		Value:    shown(e.Value, record || k == history.ClockSet),
		Stamp:    shown(e.Stamp, record),
		Basis:    shown(e.Basis, k.Commit()),
		Until:    shown(Seconds(e.Until), k == history.Granted || k == history.Renewed || k.Detail()),

		Verifying: e.Flags&history.Verifying != 0, Compensating: e.Flags&history.Compensating != 0,
		Reply: e.Flags&history.Reply != 0, Copy: e.Flags&history.Copy != 0,
		Lost: e.Flags&history.Lost != 0, Late: e.Flags&history.Late != 0,
	}
	if e.Flags&history.HasExpected != 0 {
		out.Expected = shown(e.Expected, true)
	}
	return out
}

func shown[T comparable](v T, used bool) *T {
	var zero T
	if !used && v == zero {
		return nil
	}
	return &v
}

func named[I ~int32 | ~uint8](list []string, i I, used bool) *string {
	if !used && i == 0 || int(i) < 0 || int(i) >= len(list) {
		return nil
	}
	return &list[i]
}

// names are a setup's names, made distinct so that each stands for one index.
type names struct{ actors, resources, keys, targets, texts []string }

func namesOf(s *history.Setup) *names {
	return &names{
		actors:    distinct(s.Actors, func(a history.ActorInfo) string { return a.Name }),
		resources: distinct(s.Resources, func(r history.ResourceInfo) string { return r.Name }),
		keys:      distinct(s.Keys, func(k string) string { return k }),
		targets:   distinct(s.Targets, func(t history.TargetInfo) string { return t.Name }),
		texts:     s.Texts,
	}
}

func distinct[T any](list []T, nameOf func(T) string) []string {
	out := make([]string, len(list))
	taken := make(map[string]bool, len(list))
	for i, item := range list {
		name := strings.ToValidUTF8(nameOf(item), "\uFFFD")
		for taken[name] || name == "" {
			name += "#" + strconv.Itoa(i+1)
		}
		out[i] = name
		taken[name] = true
	}
	return out
}
