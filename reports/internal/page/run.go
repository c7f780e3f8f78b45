package page

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/timeline"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

const (
	// maxEvents bounds the size of a page, however long the history.
	maxEvents = 250_000
	maxLanes  = 16
	// maxPlain is how much of the story is also written out, for a reader without scripts.
	maxPlain = 200
)

// Run is a history that the reader can step through.
type Run struct {
	History *history.History
	Story   []narrate.Line
	Broken  []invariants.Violation
	// Focus is the event that it opens on.
	Focus int
	// Brief leaves out the messages that no fault touched, to fit half a page.
	Brief bool
	// Parts is set if Focus is where this run parts from the other of its [Pair].
	Parts bool
	// ID, if set, is the name by which a [Link] leads here.
	ID string
	// Log is for a history from a real system's logs, which may not say all
	// that a simulated one does.
	Log timeline.Log
	// Reword, if set, can replace the sentence for an event.
	Reword func(event int, usual string) string
}

func (Run) template() string { return "run" }

// RunView is what the template needs to show a Run.
type RunView struct {
	// Data is JSON, gzipped and in base64, which no user's text can break out of.
	Data   string
	Legend []LegendKey
	Plain  []Fact
	Notes  []string
}

// LegendKey explains one shape.
type LegendKey struct {
	Sample template.HTML
	Text   string
}

// runData is read by viewer.js. It is in columns, and rising numbers are
// differences, because that is what compresses well.
type runData struct {
	Width  int             `json:"width"`
	Height int             `json:"height"`
	Bands  []timeline.Band `json:"bands"`
	Shapes shapeColumns    `json:"shapes"`
	Steps  stepColumns     `json:"steps"`
	Actors []actorData     `json:"actors"`
	// Focus, Story and Broken count from the first event shown, which is First.
	First     int              `json:"first"`
	Focus     int              `json:"focus"`
	Story     []int            `json:"story"`
	Broken    map[int][]string `json:"broken"`
	TokenWord string           `json:"tokenWord"`
	Parts     bool             `json:"parts"`
	// Clocks is set if the history records the actors' clocks.
	Clocks bool `json:"clocks"`
}

type shapeColumns struct {
	Form  []timeline.Form `json:"form"`
	Class []string        `json:"class"`
	X     []int           `json:"x"`
	DX    []int           `json:"dx"`
	Y0    []int           `json:"y0"`
	Y1    []int           `json:"y1"`
	Text  []string        `json:"text"`
}

type stepColumns struct {
	X          []int    `json:"x"`
	Micros     []int64  `json:"micros"`
	Lane       []int    `json:"lane"`
	Say        []string `json:"say"`
	Resource   []string `json:"resource"`
	Owner      []string `json:"owner"`
	Believers  []string `json:"believers"`
	Zombie     []bool   `json:"zombie"`
	Version    []string `json:"version"`
	Generation []string `json:"generation"`
	Envelope   []string `json:"envelope"`
	Refusal    []string `json:"refusal"`
}

// actorData lists the steps at which an actor's status or clock changed.
type actorData struct {
	Steps  []int            `json:"steps"`
	Glyphs []timeline.Glyph `json:"glyphs"`
	Words  []string         `json:"words"`
	Clocks []clockData      `json:"clocks"`

	// skewed is set once a fault has touched the clock. A drift lasts until
	// driftEnds, and the clock then goes back to its natural rate.
	skewed    bool
	driftEnds time.Duration
	natural   int64
}

type clockData struct {
	Step  int   `json:"step"`
	At    int64 `json:"at"`
	Reads int64 `json:"reads"`
	// Rate holds before Until, and Later after it, in thousandths of true speed.
	Rate  int64 `json:"rate"`
	Until int64 `json:"until"`
	Later int64 `json:"later"`
}

// View lays the run out.
func (r Run) View() (RunView, error) { return r.view(maxEvents) }

func (r Run) view(most int) (RunView, error) {
	h := r.History
	focus := max(0, min(r.Focus, len(h.Events)-1))
	to := min(len(h.Events), max(focus+most/10, most))
	from := max(0, to-most)
	t := timeline.New(h, r.Broken, focus, maxLanes)
	drawing := t.Draw(timeline.View{From: from, To: to, Messages: !r.Brief})

	data := runData{
		Width: drawing.Width, Height: drawing.Height, Bands: drawing.Bands, Shapes: columnsOf(drawing.Shapes),
		First: from, Focus: focus - from, Broken: map[int][]string{}, TokenWord: narrate.TokenWord(h, 0),
		Parts: r.Parts, Clocks: r.Log == nil && !narrate.IsOfPrograms(h),
	}
	data.addSteps(t, drawing, r.Log, from, to)
	var view RunView
	for _, l := range r.Story {
		if l.Event >= from && l.Event < to {
			data.Story = append(data.Story, l.Event-from)
			data.Steps.Say[l.Event-from] = l.Text
		}
	}
	if r.Reword != nil {
		for i, usual := range data.Steps.Say {
			data.Steps.Say[i] = text.Terminal(r.Reword(from+i, usual))
		}
	}
	view.Plain = data.plainStory(h)
	for _, v := range r.Broken {
		if v.Event >= from && v.Event < to {
			data.Broken[v.Event-from] = append(data.Broken[v.Event-from], text.Terminal(string(v.Invariant)))
		}
	}
	for _, k := range drawing.Legend() {
		view.Legend = append(view.Legend, LegendKey{template.HTML(k.Sample), k.Text})
	}
	if to-from < len(h.Events) {
		view.Notes = append(
			view.Notes,
			fmt.Sprintf(
				"This page has events %s to %s of %s.",
				text.Number(from+1),
				text.Number(to),
				text.Number(len(h.Events)),
			),
		)
	}
	if t.Hidden > 0 {
		view.Notes = append(view.Notes, "No lane is drawn for "+text.Count(t.Hidden, "more actor")+".")
	}
	differences(data.Story)
	var err error
	view.Data, err = data.pack()
	return view, err
}

// plainStory is the lines up to the focus and as many more as fit, and says what it leaves out.
func (d *runData) plainStory(h *history.History) (lines []Fact) {
	upTo, _ := slices.BinarySearch(d.Story, d.Focus+1)
	from := max(0, upTo-maxPlain)
	to := min(len(d.Story), from+maxPlain)
	if from > 0 {
		lines = append(lines, Fact{"…", text.Count(from, "earlier step")})
	}
	for _, step := range d.Story[from:to] {
		lines = append(lines, Fact{narrate.Time(h.Events[d.First+step].At), d.Steps.Say[step]})
	}
	if to < len(d.Story) {
		lines = append(lines, Fact{"…", text.Count(len(d.Story)-to, "later step")})
	}
	return lines
}

func columnsOf(shapes []timeline.Shape) (c shapeColumns) {
	for _, s := range shapes {
		c.Form = append(c.Form, s.Form)
		c.Class = append(c.Class, s.Class)
		c.Text = append(c.Text, s.Text)
		c.X = append(c.X, s.X0)
		c.DX = append(c.DX, s.X1-s.X0)
		c.Y0 = append(c.Y0, s.Y0)
		c.Y1 = append(c.Y1, s.Y1)
	}
	differences(c.X)
	return c
}

func (d *runData) addSteps(t *timeline.Timeline, drawing *timeline.Drawing, log timeline.Log, from, to int) {
	d.Actors = make([]actorData, len(t.Lanes))
	c := &d.Steps
	for i, s := range t.Steps(log) {
		if i == to {
			break
		}
		e := &t.History.Events[i]
		if lane, ok := t.Lane(e.Actor); ok {
			step := i - from
			if e.Kind == history.ClockSet && i > 0 && t.History.Events[i-1].Fault == history.ClockSkew {
				step-- // the fault's own step shows what it did
			}
			d.Actors[lane].note(max(0, step), e, s)
		}
		if lane, ok := t.Lane(e.Peer); ok && e.Kind == history.Struck && e.Fault == history.ClockSkew {
			d.Actors[lane].skew(e)
		}
		if i < from {
			continue
		}
		c.X = append(c.X, drawing.X[i])
		c.Micros = append(c.Micros, e.At.Microseconds())
		c.Lane = append(c.Lane, s.Lane)
		c.Say = append(c.Say, narrate.Sentence(t.History, i))
		c.Resource = append(c.Resource, s.Resource)
		c.Owner = append(c.Owner, s.Owner)
		c.Believers = append(c.Believers, s.Believers)
		c.Zombie = append(c.Zombie, s.Zombie)
		c.Version = append(c.Version, s.Version)
		c.Generation = append(c.Generation, s.Generation)
		c.Envelope = append(c.Envelope, s.Envelope)
		c.Refusal = append(c.Refusal, s.Refusal)
	}
	differences(c.X)
	differences(c.Micros)
	for _, a := range d.Actors {
		differences(a.Steps)
	}
}

func (a *actorData) skew(e *history.Event) {
	a.skewed = true
	a.driftEnds = e.Until
	if e.Until < e.At {
		a.driftEnds = fence.Forever // nobody knew when it would end
	}
}

// note keeps only the latest change of each step, and so of all that came before the first.
func (a *actorData) note(step int, e *history.Event, s timeline.Step) {
	if s.Glyph != "" {
		n := len(a.Steps)
		if n > 0 && a.Steps[n-1] == step {
			n--
		}
		a.Steps = append(a.Steps[:n], step)
		a.Glyphs = append(a.Glyphs[:n], s.Glyph)
		a.Words = append(a.Words[:n], s.Status)
	}
	if e.Kind == history.ClockSet {
		n := len(a.Clocks)
		if n > 0 && a.Clocks[n-1].Step == step {
			n--
		}
		if !a.skewed {
			a.natural = e.Value
		}
		until := max(a.driftEnds, e.At).Microseconds()
		a.Clocks = append(
			a.Clocks[:n],
			clockData{step, e.At.Microseconds(), e.Until.Microseconds(), e.Value, until, cmp.Or(a.natural, 1000)},
		)
	}
}

func differences[N int | int64](list []N) {
	for i := len(list) - 1; i > 0; i-- {
		list[i] -= list[i-1]
	}
}

func (d *runData) pack() (string, error) {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	if err := json.NewEncoder(z).Encode(d); err != nil {
		return "", err
	}
	err := z.Close()
	// The URL alphabet has no "+", which a template would write as five bytes.
	return base64.URLEncoding.EncodeToString(packed.Bytes()), err
}
