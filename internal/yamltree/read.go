package yamltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

// Read parses one document. An empty one is a [Null] node. Errors are [*Error].
func Read(data []byte) (*Node, error) {
	source, err := normalize(data)
	if err != nil {
		return nil, err
	}
	body, err := parse(source)
	if err != nil {
		return nil, err
	}
	b := builder{anchors: map[string]anchor{}}
	return b.node(body, 0)
}

// normalize returns the text as UTF-8 with line feeds.
func normalize(data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", Errorf(Pos{}, "the file is over the limit of %d MiB; is it the right file?", MaxBytes>>20)
	}
	data, err := io.ReadAll(textfile.Decode(bytes.NewReader(data)))
	if err != nil {
		return "", Errorf(Pos{}, "%v; save the file as UTF-8", err)
	}
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if json.Valid(data) { // where a tab can only be white space
		source = strings.ReplaceAll(source, "\t", " ")
	}
	number := 0
	for line := range strings.Lines(source) {
		number++
		column := 0
		for i, r := range line {
			column++
			switch {
			case r == utf8.RuneError && !strings.HasPrefix(line[i:], string(utf8.RuneError)):
				return "", Errorf(Pos{number, column}, "this is not UTF-8 text; save the file as UTF-8")
			case r < ' ' && r != '\t' && r != '\n':
				return "", Errorf(Pos{number, column}, "control character %q; the file must be plain text", r)
			}
		}
		content := strings.TrimLeft(line, " \t\u00a0")
		if content == "" || content[0] == '\n' || content[0] == '#' {
			continue
		}
		indent := line[:len(line)-len(content)]
		if i := strings.IndexAny(indent, "\t\u00a0"); i >= 0 {
			what := "a tab"
			if indent[i] != '\t' {
				what = "a no-break space"
			}
			return "", Errorf(
				Pos{number, i + 1},
				"this line is indented with %s, which YAML does not allow; use spaces",
				what,
			)
		}
	}
	return source, nil
}

func parse(source string) (body ast.Node, err error) {
	defer func() {
		if recover() != nil { // the parser is not ours, and the input is anyone's
			body = nil
			err = Errorf(Pos{}, "this is not valid YAML or JSON")
		}
	}()
	if err := checkMarks(source); err != nil {
		return nil, err
	}
	tokens := lexer.Tokenize(source)
	if err := checkShape(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		if syntax, ok := errors.AsType[yaml.Error](err); ok {
			at := position(syntax.GetToken())
			return nil, Errorf(at, "not valid YAML: %s", explain(syntax.GetMessage(), lineOf(source, at.Line)))
		}
		return nil, Errorf(Pos{}, "not valid YAML: %v", err)
	}
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			at := doc.Start
			if at == nil {
				at = doc.Body.GetToken()
			}
			return nil, Errorf(position(at), "a second document starts here; put each in a file of its own")
		}
		body = doc.Body
	}
	return body, nil
}

var unspaced = regexp.MustCompile(`^[\w-]+[:=]\S|^[\w-]+ *=`)

// explain puts the usual causes of a syntax error in place of the parser's words.
func explain(message, line string) string {
	line = strings.TrimSpace(line)
	switch {
	case strings.Contains(line, ":\u00a0"), strings.HasPrefix(line, "-\u00a0"):
		return "this line has a no-break space; type a plain one in its place"
	case strings.HasPrefix(line, "//"):
		return "a comment starts with #"
	case strings.HasPrefix(line, "```"):
		return "this is a Markdown fence; remove the line"
	case unspaced.MatchString(line):
		return `a key is followed by a colon and a space, as in "ttl: 30s"`
	case strings.HasPrefix(message, "mapping value is not allowed"):
		return `a key cannot start here; put quotes around text that holds ": ", or check the indentation`
	}
	return text.Shorten(message, 200) + "; check the indentation, brackets and quotes"
}

func lineOf(source string, number int) string {
	for line := range strings.Lines(source) {
		number--
		if number == 0 {
			return line
		}
	}
	return ""
}

func position(t *token.Token) Pos {
	if t == nil || t.Position == nil {
		return Pos{}
	}
	return Pos{t.Position.Line, max(t.Position.Column, 1)}
}
