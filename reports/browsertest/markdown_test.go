package browsertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

func TestHostileNamesStayTextInRenderedMarkdown(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, f folder) {
		f.writeHostile()
		f.simrun(1, "run", "hostile.json", "--no-remedies", "--markdown", "summary.md")
		source, err := os.ReadFile(filepath.Join(f.dir, "summary.md"))
		if err != nil {
			t.Fatal(err)
		}
		var page strings.Builder
		page.WriteString(`<!doctype html><meta charset="utf-8">`)
		// Raw HTML is let through, so that any would show.
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).
			Convert(source, &page); err != nil {
			t.Fatal(err)
		}
		f.write("summary.html", page.String())
		p := f.open("summary.html")
		for _, place := range []string{"h3", "table:first-of-type td:first-child", "table:last-of-type td:last-child"} {
			p.shows(place, shown)
		}
		if n := p.count("img, script, a, em, :not(pre) > code"); n > 0 {
			t.Errorf("%d elements came from a name:\n%s", n, source)
		}
		if diagram := p.text(".language-mermaid"); !strings.HasPrefix(diagram, "sequenceDiagram") ||
			strings.Contains(diagram, "<img") {
			t.Error(diagram)
		}
	})
}
