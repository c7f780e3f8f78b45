package histfile

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Line is one event as it was written, with the defaults of its file's header.
type Line struct {
	Place
	// Seq is its place among the log's lines, from 0, and FileIndex its file's place in [Log.Files].
	Seq, FileIndex int32
	Fields
}

// Fields is what a line says. A name that the line leaves out is empty.
type Fields struct {
	// At counts from the Unix epoch if Dated is set.
	At, Until, TTL, Uncertainty time.Duration
	// Lag is how long before At the event may have happened, if HasLag is set.
	Lag time.Duration

	Actor, Intent, Resource, Key, Target, Peer string
	Grant, Stamp, Basis, Value, Text           string
	Clock, Release                             string

	Token             fence.Token
	Version, Expected fence.Version
	Refusal           fence.Refusal
	Kind              history.Kind
	State             history.State
	Outcome           history.Outcome
	Fault             history.Fault
	Site              history.Site
	Flags             history.Flags
	StampedBy         Stamper

	Dated, UntilDated, HasUntil, HasTTL, HasUncertainty, HasLag, HasToken, HasVersion, HasOutcome bool
}

// Event is the part of the line that needs no table of names.
func (l *Fields) Event() history.Event {
	return history.Event{
		At: l.At, Until: l.Until, Token: l.Token, Version: l.Version, Expected: l.Expected, Refusal: l.Refusal,
		Kind: l.Kind, State: l.State, Outcome: l.Outcome, Fault: l.Fault, Site: l.Site, Flags: l.Flags,
	}
}

// Keys lists the keys that an event's line may have.
var Keys = []string{
	"at", "event", "actor", "intent", "resource", "key", "target", "peer", "grant", "stamp", "basis", "value", "text",
	"clock", "release", "token", "version", "expected", "refusal", "state", "outcome", "fault", "site",
	"until", "ttl", "clock_uncertainty", "verifying", "compensating", "reply", "copy", "lost", "late",
	"at_earliest", "logged_within", "stamped_by",
}

var (
	keyNumbers = indexOf(Keys)
	flagKeys   = map[string]history.Flags{
		"verifying": history.Verifying, "compensating": history.Compensating,
		"reply": history.Reply, "copy": history.Copy, "lost": history.Lost, "late": history.Late,
	}
)

// CheckValue returns the error that a line would get for giving a key this text.
func CheckValue(key, value string, zone *time.Location) error {
	return new(Fields).setWord(key, []byte(value), time.Nanosecond, zone)
}

func (r *reader) parseLine(l *Line, members []Member) error {
	var seen, given uint64
	var earliest []byte
	for _, m := range members {
		n, known := keyNumbers[m.Key]
		switch {
		case !known:
			r.ignore(m.Key, l.Place)
			continue
		case seen&(1<<n) != 0:
			return fmt.Errorf("%q appears twice; keep one", m.Key)
		}
		seen |= 1 << n
		if string(m.Value) == "null" || string(m.Value) == `""` {
			continue
		}
		given |= 1 << n
		if m.Key == "at_earliest" {
			earliest = m.Value // it needs "at", which may come later
			continue
		}
		if err := r.set(&l.Fields, m); err != nil {
			return fmt.Errorf("%q: %w", m.Key, err)
		}
	}
	switch {
	case given&(1<<keyNumbers["event"]) == 0:
		return errors.New(`the line has no "event"; give its kind, such as "granted" or "wrote", ` +
			`or filter the line out. An application's own log needs --map`)
	case given&(1<<keyNumbers["at"]) == 0:
		return errors.New(`the line has no "at"; give its time, as an RFC 3339 string or a number of seconds`)
	case l.At == fence.Forever || l.At < 0:
		return errors.New(`"at" cannot be negative or "never"`)
	case l.Uncertainty > MaxUncertainty:
		return errTooUncertain
	case earliest != nil && given&(1<<keyNumbers["logged_within"]) != 0:
		return errors.New(`the line has both "at_earliest" and "logged_within"; keep one`)
	case earliest != nil:
		return r.setEarliest(&l.Fields, earliest)
	case l.Lag > maxLag:
		return errTooLate
	}
	return nil
}

func (r *reader) setEarliest(l *Fields, raw []byte) error {
	word, err := scalar(raw)
	var earliest time.Duration
	if err == nil {
		earliest, _, err = parseMoment(word, r.unit, r.zone)
	}
	switch {
	case err != nil:
		return fmt.Errorf(`"at_earliest": %w`, err)
	case earliest > l.At:
		return errors.New(`"at_earliest" is after "at"; give when the request was sent, and in "at" when it was answered`)
	case earliest < l.At-maxLag:
		return errors.New(
			`"at_earliest" is more than a year before "at"; it is a moment, and "logged_within" a length of time`,
		)
	}
	l.Lag = l.At - earliest
	l.HasLag = true
	return nil
}

func (r *reader) set(l *Fields, m Member) error {
	if flag, ok := flagKeys[m.Key]; ok {
		switch string(m.Value) {
		case `true`, `"true"`:
			l.Flags |= flag
		case `false`, `"false"`:
		default:
			return fmt.Errorf("%s is neither true nor false", quoted(m.Value))
		}
		return nil
	}
	word, err := scalar(m.Value)
	switch {
	case err == nil:
	case m.Key == "value":
		word = canonical(m.Value)
	case m.Key == "refusal":
		var reasons []string
		if json.Unmarshal(m.Value, &reasons) != nil {
			return fmt.Errorf("%s is not a list of reasons", quoted(m.Value))
		}
		word = []byte(strings.Join(reasons, ","))
	default:
		return err
	}
	if name := l.name(m.Key); name != nil {
		*name = r.intern(word)
		return nil
	}
	return l.setWord(m.Key, word, r.unit, r.zone)
}

// canonical spells equal JSON values alike, whatever their spacing and order of keys.
func canonical(raw []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) == nil {
		if out, err := json.Marshal(value); err == nil {
			return out
		}
	}
	return raw
}

func (l *Fields) name(key string) *string {
	switch key {
	case "actor":
		return &l.Actor
	case "intent":
		return &l.Intent
	case "resource":
		return &l.Resource
	case "key":
		return &l.Key
	case "target":
		return &l.Target
	case "peer":
		return &l.Peer
	case "grant":
		return &l.Grant
	case "stamp":
		return &l.Stamp
	case "basis":
		return &l.Basis
	case "value":
		return &l.Value
	case "text":
		return &l.Text
	case "clock":
		return &l.Clock
	case "release":
		return &l.Release
	}
	return nil
}

func (l *Fields) setWord(key string, word []byte, unit time.Duration, zone *time.Location) (err error) {
	choose := func(into encoding.TextUnmarshaler) error { return into.UnmarshalText(word[:min(len(word), 60)]) }
	switch key {
	case "at":
		l.At, l.Dated, err = parseMoment(word, unit, zone)
	case "until":
		l.Until, l.UntilDated, err = parseMoment(word, unit, zone)
		l.HasUntil = true
	case "ttl":
		l.TTL, err = parseSpan(word, unit)
		l.HasTTL = true
	case "clock_uncertainty":
		l.Uncertainty, err = parseSpan(word, unit)
		l.HasUncertainty = true
	case "logged_within":
		l.Lag, err = parseSpan(word, unit)
		l.HasLag = true
	case "stamped_by":
		err = choose(&l.StampedBy)
	case "token":
		l.Token, err = counter[fence.Token](word)
		l.HasToken = true
	case "version":
		l.Version, err = counter[fence.Version](word)
		l.HasVersion = true
	case "expected":
		l.Expected, err = counter[fence.Version](word)
		l.Flags |= history.HasExpected
	case "refusal":
		l.Refusal, err = parseReasons(string(word))
	case "event":
		err = choose(&l.Kind)
	case "state":
		err = choose(&l.State)
	case "outcome":
		err = choose(&l.Outcome)
		l.HasOutcome = true
	case "fault":
		err = choose(&l.Fault)
	case "site":
		err = choose(&l.Site)
	}
	return err
}

func counter[N ~uint64](word []byte) (N, error) {
	// Tools that have passed a column through floating point write 7.0.
	n, err := strconv.ParseUint(strings.TrimSuffix(string(word), ".0"), 10, 64)
	if err != nil {
		return 0, fmt.Errorf(
			`%s is not a whole number of 0 or more; an ETag or another opaque id goes in "stamp", "basis" or "grant"`,
			quoted(word),
		)
	}
	return N(n), nil
}

func parseReasons(list string) (refusal fence.Refusal, err error) {
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		reason, ok := fence.ParseReason(name)
		if !ok {
			return 0, Unknown("reason", name, (^fence.Refusal(0)).Reasons())
		}
		refusal |= reason
	}
	return refusal, nil
}
