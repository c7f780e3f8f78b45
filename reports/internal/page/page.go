// Package page writes one self-contained HTML page from blocks of content. The
// page loads nothing, and its content security policy forbids it to.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"sync"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/timeline"
)

// Tone is how good a piece of news is. Each has a sign as well as a colour.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Good    Tone = "good"
	Bad     Tone = "bad"
	Unsure  Tone = "unsure"
)

// Badge is a verdict in a word or two.
type Badge struct {
	Tone Tone
	Word string
}

// Page is a whole report.
type Page struct {
	// Command names what made the report, such as "run".
	Command string
	Badge   Badge
	Title   string
	About   string
	Blocks  []Block
}

// Block is a piece of a page.
type Block interface{ template() string }

// Card groups blocks under a title.
type Card struct {
	Title string
	// ID, if set, is the name by which a [Link] leads here.
	ID string
	// Lead is the card's point, in one prominent sentence.
	Lead   string
	Tone   Tone
	Blocks []Block
}

// Fold is a row that opens to show its blocks.
type Fold struct {
	Badge       Badge
	Title, Gist string
	// ID, if set, is the name by which a [Link] leads here.
	ID     string
	Open   bool
	Blocks []Block
}

// Columns sets blocks side by side, or one under another on a narrow screen.
type Columns []Block

// Pair is two cards side by side, whose runs step together.
type Pair [2]Card

// Link leads to the block of the page that has an ID.
type Link struct {
	Tone     Tone
	Text, To string
	// Event, if set, is the event to show in the [Run] that it leads to.
	Event *int
}

// Index leads to the parts of a long page.
type Index []Link

// Heading, Paragraph and Aside are text of falling prominence.
type (
	Heading   string
	Paragraph string
	Aside     string
)

// Code is lines to be copied: commands, or the steps of a script.
type Code []string

// Fact is a label and what it says.
type Fact struct{ Label, Text string }

// Facts lists facts, and Tiles shows a few large.
type (
	Facts []Fact
	Tiles []Fact
)

// Item is a finding with its verdict and its evidence.
type Item struct {
	Badge       Badge
	Title, Text string
	Code        Code
	// Link, if set, leads to the evidence.
	Link *Link
}

// Items lists findings.
type Items []Item

// Table has a heading row, and a heading in the first cell of each other row.
type Table struct {
	Head []string
	Rows [][]Cell
}

// Cell is one cell of a table. Heat, from 1 to 4, shades it.
type Cell struct {
	Text string
	Heat int
	Tone Tone
}

// Chips shows which things of one family were reached, and how often.
type Chips struct {
	Label string
	// Reached has a count as its Text.
	Reached []Fact
	Missed  []string
}

func (Card) template() string      { return "card" }
func (Fold) template() string      { return "fold" }
func (Columns) template() string   { return "columns" }
func (Pair) template() string      { return "pair" }
func (Index) template() string     { return "index" }
func (Heading) template() string   { return "heading" }
func (Paragraph) template() string { return "paragraph" }
func (Aside) template() string     { return "aside" }
func (Code) template() string      { return "code" }
func (Facts) template() string     { return "facts" }
func (Tiles) template() string     { return "tiles" }
func (Items) template() string     { return "items" }
func (Table) template() string     { return "table" }
func (Chips) template() string     { return "chips" }

// TableOf makes a table of rows of text, the first of which is its heading.
func TableOf(rows [][]string) Table {
	t := Table{Head: rows[0]}
	for _, row := range rows[1:] {
		cells := make([]Cell, len(row))
		for i, s := range row {
			cells[i].Text = s
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

var (
	//go:embed page.html
	files embed.FS
	//go:embed page.css
	css string
	//go:embed viewer.js
	script string
)

var templates = sync.OnceValue(func() *template.Template {
	t := template.New("page.html")
	return template.Must(t.Funcs(template.FuncMap{
		"show": text.Terminal,
		// What a template wrote has been escaped already.
		"render": func(b Block) (template.HTML, error) {
			var out bytes.Buffer
			err := t.ExecuteTemplate(&out, b.template(), b)
			return template.HTML(out.String()), err
		},
	}).ParseFS(files, "page.html"))
})

// Write writes the page.
func (p Page) Write(w io.Writer) error {
	hash := sha256.Sum256([]byte(script))
	return templates().Execute(w, struct {
		Page
		CSS    template.CSS
		Defs   template.HTML
		Script template.JS
		Hash   string
	}{p, template.CSS(timeline.CSS + css), template.HTML(timeline.Defs), template.JS(script), base64.StdEncoding.EncodeToString(hash[:])})
}
