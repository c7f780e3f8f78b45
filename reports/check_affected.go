package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/recorded"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/reports/internal/term"
)

// suspectsShown is how many events that may break an invariant are listed. Poor clocks can make thousands.
const suspectsShown = 100

func surelyAffected(e recorded.AffectedEvent) bool { return len(e.Broken) > 0 }

// shownAffected is every event that surely breaks an invariant and the first few that may, with a note on the rest.
func shownAffected(r *recorded.Result, all bool) (shown []recorded.Affected, note string) {
	suspects := 0
	for _, resource := range r.Affected {
		var events []recorded.AffectedEvent
		for _, e := range resource.Events {
			if !surelyAffected(e) {
				suspects++
			}
			if all || surelyAffected(e) || suspects <= suspectsShown {
				events = append(events, e)
			}
		}
		if len(events) > 0 {
			shown = append(shown, recorded.Affected{Resource: resource.Resource, Events: events})
		}
	}
	if !all && suspects > suspectsShown {
		note = text.Count(suspects-suspectsShown, "more event") + " may break an invariant; --json lists them. "
	}
	if r.AffectedLeftOff > 0 {
		note += "The list is at its limit, and leaves off " + text.Count(r.AffectedLeftOff, "event") +
			"; check fewer resources at a time."
	}
	return shown, strings.TrimSpace(note)
}

func affectedTitle(r *recorded.Result) string {
	sure := 0
	for _, resource := range r.Affected {
		if slices.ContainsFunc(resource.Events, surelyAffected) {
			sure++
		}
	}
	perhaps := len(r.Affected) - sure
	switch {
	case sure == 0:
		return "Perhaps affected: " + text.Count(perhaps, "resource")
	case perhaps > 0:
		return fmt.Sprintf("Affected: %s, and perhaps %s more", text.Count(sure, "resource"), text.Number(perhaps))
	}
	return "Affected: " + text.Count(sure, "resource")
}

func affectedSentence(r *recorded.Result, e recorded.AffectedEvent) string {
	var verdicts []string
	if len(e.Broken) > 0 {
		verdicts = append(verdicts, "breaks "+text.And(e.Broken))
	}
	if len(e.Suspected) > 0 {
		verdicts = append(verdicts, "may break "+text.And(e.Suspected))
	}
	when := text.Duration(e.At)
	if !r.Origin.IsZero() {
		when = r.Origin.Add(e.At).Format(time.RFC3339Nano)
	}
	s := fmt.Sprintf("At %s, %s %s.", when, loggedPhrase(e.LoggedEvent), strings.Join(verdicts, ", and "))
	if e.Replaced != nil {
		s += " It replaced " + loggedPhrase(*e.Replaced) + "."
	}
	return s
}

// loggedPhrase names an event by what finds its row: "pod-a's write (version 9, db.log:5)".
func loggedPhrase(e recorded.LoggedEvent) string {
	var details []string
	add := func(label, value string) {
		if value != "" {
			details = append(details, label+" "+text.Shorten(value, 80))
		}
	}
	add("target", e.Target)
	add("intent", e.Intent)
	if e.Token != 0 {
		add("token", fmt.Sprint(e.Token))
	}
	if e.Version != nil {
		add("version", fmt.Sprint(*e.Version))
	}
	add("value", e.Value)
	whose := "the"
	if e.Actor != "" {
		whose = e.Actor + "'s"
	}
	what := fmt.Sprintf("%q", e.Kind)
	if e.Kind.Commit() {
		what = "write"
	}
	return fmt.Sprintf("%s %s (%s)", whose, what, strings.Join(append(details, e.Place.String()), ", "))
}

func (p *printer) affected(r *recorded.Result) {
	if len(r.Affected) == 0 {
		return
	}
	p.heading(affectedTitle(r))
	p.Gap()
	shown, note := shownAffected(r, p.style.Verbose)
	for _, resource := range shown {
		p.Line(margin(4), term.Bold.Of(fmt.Sprintf("%q", resource.Resource)))
		for _, e := range resource.Events {
			mark := term.Yellow.Of("? ")
			if surelyAffected(e) {
				mark = term.Red.Of("✗ ")
			}
			p.Prose(term.Plain.Of(affectedSentence(r, e)), margin(6), mark)
		}
	}
	if note != "" {
		p.Prose(term.Dim.Of(note), margin(4))
	}
}

// affectedCard is bounded, so that the page stays one that a browser can open.
func affectedCard(r *recorded.Result) page.Card {
	const most = 1000
	shown, note := shownAffected(r, false)
	var items page.Items
	count := 0
	for _, resource := range shown {
		for _, e := range resource.Events {
			badge := page.Badge{Tone: page.Unsure, Word: "cannot tell"}
			if surelyAffected(e) {
				badge = page.Badge{Tone: page.Bad, Word: "broken"}
			}
			count++
			if count <= most {
				items = append(items, page.Item{Badge: badge, Title: resource.Resource, Text: affectedSentence(r, e)})
			}
		}
	}
	if count > most {
		note = fmt.Sprintf("These are the first %s; the text and JSON reports go on. %s", text.Count(most, "event"), note)
	}
	card := page.Card{Title: affectedTitle(r), Blocks: []page.Block{items}}
	if note != "" {
		card.Blocks = append(card.Blocks, page.Aside(note))
	}
	return card
}
