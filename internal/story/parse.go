package story

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

var (
	conditionPattern = regexp.MustCompile(`^(?:until )?(` + namePattern + `) (is|reaches) (\S+)$`)
	unquotedCall     = regexp.MustCompile(`('s | at its )(` + namePattern + `(?: ` + namePattern + `)*?) to ` + namePattern)
	wherePattern     = regexp.MustCompile(`^(?:task ([1-9]\d{0,8}))?(?:, )?(?:time ([1-9]\d{0,8}))?$`)
)

// Parse reads one sentence of a script.
func Parse(sentence string) (Step, error) {
	tidy := strings.TrimSpace(sentence)
	if !strings.Contains(tidy, `"`) {
		tidy = strings.ReplaceAll(strings.Join(strings.Fields(tidy), " "), "’s ", "'s ")
		tidy = quoteCall(tidy)
	}
	for _, p := range patterns() {
		match := p.FindStringSubmatch(tidy)
		if match == nil {
			continue
		}
		return p.form.read(func(blank string) string {
			if at := p.SubexpIndex(blank); at >= 0 {
				return match[at]
			}
			return ""
		})
	}
	return Step{}, fmt.Errorf("unknown step %q; the nearest form is %q (all are in docs/stories.md)",
		text.Shorten(sentence, 120), nearest(tidy))
}

// quoteCall rewrites the older way of naming a call, which has no quotes: "A's EVAL extend to redis" for a message,
// and "at its SETNX to redis" for the place before one.
func quoteCall(sentence string) string {
	match := unquotedCall.FindStringSubmatchIndex(sentence)
	if match == nil {
		return sentence
	}
	lead := "'s "
	if sentence[match[2]:match[3]] != lead {
		lead = " before "
	}
	operation := sentence[match[4]:match[5]]
	return sentence[:match[0]] + lead + strconv.Quote(operation) + sentence[match[5]:]
}

func (f *form) read(blank func(string) string) (Step, error) {
	s := Step{Verb: f.verb, Worker: blank("worker"), Site: f.site, Reply: blank("reply") != "", Variant: blank("variant")}
	if unquoted, err := strconv.Unquote(s.Variant); err == nil && s.Variant[0] == '"' {
		s.Variant = unquoted
	}
	if site := blank("site"); site != "" {
		if err := s.readSite(site); err != nil {
			return s, err
		}
		if !f.at(s.Site, s.Reply) {
			return s, fmt.Errorf("this step cannot be used at %s; docs/stories.md says where it can", s.place())
		}
	}
	if where := blank("where"); where != "" {
		match := wherePattern.FindStringSubmatch(where)
		if match == nil {
			return s, fmt.Errorf("cannot read (%s); write (task 2), (time 2) or (task 2, time 2), counting from 1", where)
		}
		task, _ := strconv.Atoi(match[1]) // an absent number is the first
		nth, _ := strconv.Atoi(match[2])
		s.Task = max(task-1, 0)
		s.Nth = max(nth-1, 0)
	}
	err := f.readWait(&s, blank("wait"))
	return s, err
}

// readSite reads the name of a site, or that of a call of the user's own.
func (s *Step) readSite(site string) error {
	site, awaiting := strings.CutPrefix(site, awaitingReply)
	s.Reply = s.Reply || awaiting
	call, before := strings.CutPrefix(site, "before ")
	if !strings.HasPrefix(call, `"`) {
		return s.Site.UnmarshalText([]byte(site))
	}
	quoted, _ := strconv.QuotedPrefix(call)
	s.Operation, _ = strconv.Unquote(quoted)
	if s.Operation == "" { // as it is after either error
		return fmt.Errorf("cannot read the name %s", text.Shorten(call, 120))
	}
	s.Service = strings.TrimPrefix(call[len(quoted):], " to ")
	s.Site = history.UserRequest
	if before {
		s.Site = history.BeforeCall
	}
	return nil
}

func (f *form) readWait(s *Step, wait string) (err error) {
	match := conditionPattern.FindStringSubmatch(wait)
	switch {
	case wait == "":
	case match == nil:
		s.Wait, err = text.ParseDuration(wait)
		if err == nil && s.Wait < 0 {
			err = fmt.Errorf("%s is negative", wait)
		}
	case f.timed:
		err = fmt.Errorf("this step needs a length of time, not %q", wait)
	case match[2] == "reaches":
		s.Until.Worker = match[1]
		err = s.Until.Site.UnmarshalText([]byte(match[3]))
	case match[3] == "done":
		s.Until.Worker = match[1]
	default:
		s.Until.Worker = match[1]
		err = s.Until.State.UnmarshalText([]byte(match[3]))
	}
	return err
}

// nearest is the form that shares the most words with a sentence.
func nearest(sentence string) (best string) {
	most := -1
	for _, candidate := range Sentences() {
		words := strings.Fields(candidate)
		shared := 0
		for _, word := range strings.Fields(sentence) {
			switch {
			case len(word) < 4:
			case slices.Contains(words, word):
				shared += 2
			case text.Suggest(word, words) != "":
				shared++
			}
		}
		if shared > most {
			best = candidate
			most = shared
		}
	}
	return best
}

// ParseAll reads the sentences of a script.
func ParseAll[S ~string](script []S) (steps []Step, err error) {
	for i, sentence := range script {
		step, err := Parse(string(sentence))
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
		steps = append(steps, step)
	}
	return steps, nil
}
