package story

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// String is the step's sentence, which Parse reads back.
func (s Step) String() string {
	f := formOf(s.Verb)
	length := text.Duration(s.Wait)
	condition := s.Until.String()
	wait := func(before, after, conditional string, optional bool) string {
		switch {
		case condition != "":
			return " " + conditional + " " + condition
		case optional && s.Wait == 0:
			return ""
		}
		return " " + before + length + after
	}
	variant := s.Variant
	if f.variants == nil && !plainVariant.MatchString(variant) {
		variant = strconv.Quote(variant)
	}
	sentence := f.sentence
	site := s.siteText()
	if s.Variant != "" {
		sentence = strings.Replace(sentence, coordinatorFails, s.Variant+" fails", 1)
	}
	if s.Reply {
		site = awaitingReply + site
	}
	sentence = strings.NewReplacer(
		"{worker}", s.Worker, "{site}", site, "{message}", s.place(), "{variant}", variant,
		" {time}", wait("", "", "until", false),
		" {for}", wait("for ", "", "until", false),
		" {by}", wait("by ", "", "until", false),
		" {after}", wait("after ", "", "when", true),
		" {and}", wait("and ", " more", "and", true),
	).Replace(sentence)

	var where []string
	if s.Task > 0 {
		where = append(where, "task "+strconv.Itoa(s.Task+1))
	}
	if s.Nth > 0 {
		where = append(where, "time "+strconv.Itoa(s.Nth+1))
	}
	if where != nil {
		sentence += " (" + strings.Join(where, ", ") + ")"
	}
	return sentence
}

var plainVariant = regexp.MustCompile(`^[\pL\pN/_.+-]+( [\pL\pN/_.+-]+)*$`)

// Script writes steps as the sentences of a scenario. It is never nil, since a
// script with no steps is still a script.
func Script[S ~string](steps []Step) []S {
	script := make([]S, len(steps))
	for i, step := range steps {
		script[i] = S(step.String())
	}
	return script
}

func (s Step) siteText() string {
	if s.Operation == "" {
		return s.Site.String()
	}
	call := strconv.Quote(s.Operation)
	if s.Service != "" {
		call += " to " + s.Service
	}
	if s.Site == history.BeforeCall {
		return "before " + call
	}
	return call
}

func (s Step) place() string {
	site := s.siteText()
	switch {
	case s.Reply:
		return "the reply to " + s.Worker + "'s " + site
	case s.Site.Request():
		return s.Worker + "'s " + site
	}
	return site
}

func (c Condition) String() string {
	switch {
	case c.Worker == "":
		return ""
	case c.Site != 0:
		return c.Worker + " reaches " + c.Site.String()
	case c.State != 0:
		return c.Worker + " is " + c.State.String()
	}
	return c.Worker + " is done"
}
