package postgres

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// statement is what little must be known of a statement's text: a name for stories, and what its assignments are made of.
// All else is learned from the server.
type statement struct {
	tokens []string
	// verb is its first word, or that of its first part that writes, and table is the first that it names.
	verb, table string
	// assignments has, for each table, the columns that it sets. One is true if its new value ignores its old.
	assignments map[string]map[string]bool
}

// token matches a comment, a string, a quoted name, a parameter, the start of a dollar quote, a word, or one character.
var token = regexp.MustCompile(`(?s)^\s*(--[^\n]*|/\*.*?\*/|[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|"(?:[^"]|"")*"|` +
	`\$\d+|\$\w*\$|[\pL\pN_][\pL\pN_$]*|[<>!]=|\S)`)

// parseStatements splits SQL at its semicolons.
func parseStatements(sql string) (statements []*statement) {
	var tokens []string
	end := func() {
		if len(tokens) > 0 {
			statements = append(statements, newStatement(tokens))
		}
		tokens = nil
	}
	for match := token.FindStringSubmatch(sql); match != nil; match = token.FindStringSubmatch(sql) {
		sql = sql[len(match[0]):]
		switch t := match[1]; {
		case t == ";":
			end()
		case strings.HasPrefix(t, "--"), strings.HasPrefix(t, "/*"):
		case len(t) > 1 && t[0] == '$' && t[len(t)-1] == '$':
			_, sql, _ = strings.Cut(sql, t)
			tokens = append(tokens, "''")
		case strings.HasSuffix(t, "'"), t[0] == '"':
			tokens = append(tokens, t)
		default:
			tokens = append(tokens, strings.ToLower(t))
		}
	}
	end()
	return statements
}

// at is "" beyond the tokens.
func (s *statement) at(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i]
}

func unquote(name string) string { return strings.Trim(name, `"`) }

// nameAt is the name that starts at a token, without its schema.
func (s *statement) nameAt(i int) string {
	if s.at(i) == "only" {
		i++
	}
	for s.at(i+1) == "." {
		i += 2
	}
	return unquote(s.at(i))
}

func newStatement(tokens []string) *statement {
	s := &statement{tokens: tokens, verb: strings.ToUpper(tokens[0]), assignments: map[string]map[string]bool{}}
	if s.verb == "WITH" || s.verb == "(" {
		s.verb = "SELECT"
	}
	written := ""
	for i, t := range tokens {
		switch before := s.at(i - 1); {
		case t == "update" && !slices.Contains([]string{"for", "do", "key", "on"}, before):
			written = s.nameAt(i + 1)
			s.writes(t, written)
		case t == "into" && (before == "insert" || before == "merge"), t == "from" && before == "delete":
			written = s.nameAt(i + 1)
			s.writes(before, written)
		case t == "from" && s.table == "" && s.at(i+1) != "(":
			s.table = s.nameAt(i + 1)
		case t == "set" && written != "":
			s.readAssignments(written, i+1)
		}
	}
	return s
}

func (s *statement) writes(verb, table string) {
	if len(s.assignments) == 0 && (s.verb == "SELECT" || s.verb == strings.ToUpper(verb)) {
		s.verb = strings.ToUpper(verb)
		s.table = table
	}
	if s.assignments[table] == nil {
		s.assignments[table] = map[string]bool{}
	}
}

// readAssignments reads the list after SET. What an upsert would have inserted, EXCLUDED.n, is not the old n.
func (s *statement) readAssignments(table string, from int) {
	var targets, sources []string
	depth, afterEquals := 0, false
	for i := from; ; i++ {
		t := s.at(i)
		isEnd := t == "" || depth == 0 && slices.Contains([]string{"from", "where", "returning", "when", ")"}, t)
		if isEnd || depth == 0 && t == "," {
			for _, column := range targets {
				s.assignments[table][column] = !slices.Contains(sources, column)
			}
			targets, sources, afterEquals = nil, nil, false
		}
		switch {
		case isEnd:
			return
		case t == "(" || t == "[" || t == "case":
			depth++
		case t == ")" || t == "]" || t == "end":
			depth--
		case t == "=" && !afterEquals:
			afterEquals = true
		case t == ",":
		case !afterEquals:
			targets = append(targets, unquote(t))
		case s.at(i-1) != "." || unquote(s.at(i-2)) != "excluded":
			sources = append(sources, unquote(t))
		}
	}
}

// name is the statement's in stories: "UPDATE orders", "SELECT pg_advisory_lock", "COMMIT".
func (s *statement) name() string {
	switch {
	case s.table != "":
		return s.verb + " " + s.table
	case (s.verb == "SELECT" || s.verb == "CALL") && s.at(2) == "(":
		return s.verb + " " + s.at(1)
	}
	return s.verb
}

// shape is the statement without its constants.
func (s *statement) shape() string {
	isConstant := func(t string) bool { return strings.HasSuffix(t, "'") || t[0] >= '0' && t[0] <= '9' }
	return strings.Join(slices.DeleteFunc(slices.Clone(s.tokens), isConstant), " ")
}

// selectsOnly reports whether all that comes before FROM is these columns, constants, and counts or tests of existence.
func (s *statement) selectsOnly(columns []string) bool {
	harmless := []string{"select", "distinct", "exists", "not", "count", "as", "true", "null", "(", ")", ",", ".", ":"}
	for i, t := range s.tokens {
		switch {
		case t == "from":
			return true
		case slices.Contains(harmless, t), slices.Contains(columns, unquote(t)):
		case t[0] >= '0' && t[0] <= '9', strings.HasSuffix(t, "'"):
		case s.at(i-1) == "as", s.at(i-1) == ":", s.at(i+1) == ".": // an alias, a type or a table
		case t == "*" && (s.at(i-2) == "count" || s.at(i-3) == "exists"):
		default:
			return false
		}
	}
	return false
}

// compared finds the value that the statement's condition requires a column to equal.
func (s *statement) compared(column string, arguments [][]byte) ([]byte, bool) {
	for i := slices.Index(s.tokens, "where"); i >= 0 && i < len(s.tokens); i++ {
		value := s.at(i + 2)
		if unquote(s.tokens[i]) != column || s.at(i+1) != "=" || value == "" {
			continue
		}
		number, notNumber := strconv.Atoi(strings.TrimPrefix(value, "$"))
		switch {
		case value[0] == '\'':
			return []byte(strings.ReplaceAll(value[1:max(len(value)-1, 1)], "''", "'")), true
		case notNumber != nil:
		case value[0] != '$':
			return []byte(value), true
		case number >= 1 && number <= len(arguments):
			return arguments[number-1], true
		}
	}
	return nil, false
}
