package histfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// Format is the version of the history format.
const Format = 1

// Header is the optional first line of a file.
type Header struct {
	Format version `json:"format"`
	// Checked lists the invariants to judge.
	Checked []invariants.Name `json:"checked,omitempty"`

	// These describe a simulated run. Inconclusive says why it shows too little,
	// Reported what broke that its events cannot show, such as a panic, and
	// Events and Digest guard against a file that was cut short or changed.
	Scenario     string      `json:"scenario,omitempty"`
	Seed         string      `json:"seed,omitempty"`
	Inconclusive []string    `json:"inconclusive,omitempty"`
	Reported     []Violation `json:"reported,omitempty"`
	Events       *int        `json:"events,omitempty"`
	Digest       string      `json:"digest,omitempty"`
	Setup        *Setup      `json:"setup,omitempty"`

	// These are defaults for the lines that follow.
	Clock        string   `json:"clock,omitempty"`
	Uncertainty  *Seconds `json:"clock_uncertainty,omitempty"`
	LoggedWithin *Seconds `json:"logged_within,omitempty"`
	StampedBy    Stamper  `json:"stamped_by,omitempty"`
	TimeUnit     string   `json:"time_unit,omitempty"`
	Release      string   `json:"release,omitempty"`

	// These describe a real system, in whichever of its files they stand.
	Placement   string         `json:"placement,omitempty"`
	Replicated  bool           `json:"replicated,omitempty"`
	RetryBudget int            `json:"retry_budget,omitempty"`
	MaxHold     Seconds        `json:"max_hold,omitempty"`
	Records     []history.Kind `json:"records,omitempty"`
	Resources   []Resource     `json:"resources,omitempty"`
}

// defaults is what a line under the header says before its own keys are read.
func (h *Header) defaults() Fields {
	f := Fields{Clock: h.Clock, Release: h.Release, StampedBy: h.StampedBy}
	if h.Uncertainty != nil {
		f.Uncertainty = time.Duration(*h.Uncertainty)
		f.HasUncertainty = true
	}
	if h.LoggedWithin != nil {
		f.Lag = time.Duration(*h.LoggedWithin)
		f.HasLag = true
	}
	return f
}

// version is a header's format, which other tools may have rewritten as 1.0 or "1".
type version int

// UnmarshalJSON accepts only [Format].
func (v *version) UnmarshalJSON(raw []byte) error {
	switch n, err := strconv.ParseFloat(strings.Trim(string(raw), `"`), 64); {
	case err == nil && n == Format:
		*v = Format
		return nil
	case err == nil && n > Format:
		return fmt.Errorf(
			"the history has format %s, and this simrun reads format %d; a later format needs a later simrun",
			quoted(raw),
			Format,
		)
	}
	return fmt.Errorf(`the header's "format" is %s, which is not a version; write "format": %d`, quoted(raw), Format)
}

// Violation is the JSON form of an [invariants.Violation].
type Violation struct {
	Invariant invariants.Name `json:"invariant"`
	Event     int             `json:"event"`
	Why       string          `json:"why"`
}

// Resource is what a header says of one of a real system's resources.
type Resource struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Min     *int64   `json:"min,omitempty"`
	Max     *int64   `json:"max,omitempty"`
}

// UnmarshalJSON reads a number of seconds, or a string such as "250ms".
func (s *Seconds) UnmarshalJSON(raw []byte) error {
	if string(raw) == "null" {
		return nil
	}
	word, err := scalar(raw)
	if err != nil {
		return err
	}
	d, err := parseSpan(word, time.Second)
	*s = Seconds(d)
	return err
}

// ParseHeader reads a header's line.
func ParseHeader(line []byte) (Header, error) {
	r := reader{words: map[string]string{}}
	err := r.split(line)
	if err != nil {
		return Header{}, err
	}
	return parseHeader(line, r.members)
}

func parseHeader(line []byte, members []Member) (h Header, err error) {
	// The version comes first: a later format may have keys that this one lacks.
	for _, m := range members {
		if m.Key == "format" {
			if err := h.Format.UnmarshalJSON(m.Value); err != nil {
				return h, err
			}
		}
	}
	var known []string
	for field := range reflect.TypeFor[Header]().Fields() {
		known = append(known, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
	}
	for i, m := range members {
		switch {
		case slices.ContainsFunc(members, func(m Member) bool { return m.Key == "verdict" }):
			return h, errors.New(
				"this is a report, not a history; write a run's history with `simrun replay --history FILE`",
			)
		case !slices.Contains(known, m.Key):
			return h, Unknown("header key", m.Key, known)
		case slices.ContainsFunc(members[:i], func(earlier Member) bool { return earlier.Key == m.Key }):
			return h, fmt.Errorf("%q appears twice; keep one", m.Key)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&h); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return h, fmt.Errorf("the header's %q cannot be a JSON %s", wrong.Field, text.Shorten(wrong.Value, 40))
		}
		return h, fmt.Errorf("in the header: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return h, h.validate()
}

func (h *Header) validate() error {
	if _, ok := text.Unit(h.TimeUnit); !ok && h.TimeUnit != "" {
		return Unknown("time_unit", h.TimeUnit, []string{"s", "ms", "us", "ns"})
	}
	if placements := []string{"colocated", "remote"}; h.Placement != "" && !slices.Contains(placements, h.Placement) {
		return Unknown("placement", h.Placement, placements)
	}
	if h.RetryBudget < 0 || h.RetryBudget > MaxHeld {
		return fmt.Errorf(
			"retry_budget is %d; give a number of attempts from 1 to %s",
			h.RetryBudget,
			text.Number(MaxHeld),
		)
	}
	if h.Uncertainty != nil && time.Duration(*h.Uncertainty) > MaxUncertainty {
		return errTooUncertain
	}
	if h.LoggedWithin != nil && time.Duration(*h.LoggedWithin) > maxLag {
		return errTooLate
	}
	if slices.ContainsFunc(h.Resources, func(r Resource) bool { return r.Name == "" }) {
		return errors.New(`each of the header's resources needs a "name"`)
	}
	if h.Setup != nil {
		return nil // a simulated run may have checked invariants of its user's own
	}
	return KnownInvariants(h.Checked)
}

// KnownInvariants returns an error for the first name that is not a built-in invariant.
func KnownInvariants(names []invariants.Name) error {
	var known []string
	for _, name := range invariants.Names() {
		known = append(known, string(name))
	}
	for _, name := range names {
		if !slices.Contains(known, string(name)) {
			return Unknown("invariant", string(name), known)
		}
	}
	return nil
}

// Unknown is the error for a word that is none of those known.
func Unknown(what, word string, known []string) error {
	word = text.Shorten(word, 60)
	if near := text.Suggest(word, known); near != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, word, near)
	}
	return fmt.Errorf("unknown %s %q; use one of %s", what, word, strings.Join(known, ", "))
}
