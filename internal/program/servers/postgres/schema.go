package postgres

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fencesim/fencesim/internal/program/servers"
)

//go:embed watch.sql
var watchSQL string

// table is one of those under `records`.
type table struct {
	// name is as the scenario has it, and bare is that without its schema.
	name, bare  string
	key, fences []string
	// initial has the rows that the setup left.
	initial []row
}

// row has each column's value, as JSON.
type row map[string]json.RawMessage

// plain is a value as a person would write it.
func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func (t *table) record(key string) servers.Named {
	return servers.Named{Name: t.name + " " + key, Pattern: t.name, Resource: key}
}

func (t *table) recordOf(r row) servers.Named {
	var parts []string
	for _, column := range t.key {
		parts = append(parts, plain(r[column]))
	}
	return t.record(strings.Join(parts, ":"))
}

// data is a row without its fences, as one string. It is empty for no row.
func (t *table) data(r row) (text string) {
	for _, column := range slices.Sorted(maps.Keys(r)) {
		if !slices.Contains(t.fences, column) {
			text += string(r[column]) + " "
		}
	}
	return text
}

// makeSchema runs the user's setup in an empty database, and watches the tables that hold records.
func (s *server) makeSchema() error {
	if _, err := s.query(s.setup); err != nil {
		return s.config.Error("setup", s.locate(err))
	}
	if _, err := s.query("RESET ALL; RESET SESSION AUTHORIZATION;" + watchSQL); err != nil {
		return err
	}
	s.tables = nil
	for _, name := range s.config.Records {
		t, err := s.watch(name)
		if err != nil {
			return s.config.Error("records", err)
		}
		s.tables = append(s.tables, t)
	}
	kept, err := s.query("SELECT fencesim.keep()")
	if err != nil {
		return err
	}
	s.restore = kept[0][0]
	if s.config.Leases == "" {
		return nil
	}
	if _, err := s.query(s.config.Leases); err != nil {
		return s.config.Error("leases", err)
	}
	return nil
}

// locate adds the line of the setup to an error about it.
func (s *server) locate(err error) error {
	refused, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || refused.Position == 0 {
		return fmt.Errorf("%s: %w", s.config.Setup, err)
	}
	characters := []rune(s.setup)
	before := string(characters[:min(int(refused.Position), len(characters))])
	return fmt.Errorf("%s:%d: %w", s.config.Setup, strings.Count(before, "\n")+1, err)
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (s *server) watch(name string) (*table, error) {
	t := &table{name: name, fences: s.config.Fences[name]}
	columns, err := s.query(`SELECT attname, array_position(indkey, attnum), relname, attrelid::regclass
		FROM pg_attribute JOIN pg_class c ON c.oid = attrelid LEFT JOIN pg_index ON indrelid = attrelid AND indisprimary
		WHERE attrelid = to_regclass(` + literal(name) + `) AND attnum > 0 ORDER BY 2`)
	if err != nil || len(columns) == 0 {
		return nil, errors.Join(err, fmt.Errorf("the setup makes no table %q; it must, even if the programs would", name))
	}
	t.bare = columns[0][2]
	for _, column := range columns {
		if column[1] != "" {
			t.key = append(t.key, column[0])
		}
	}
	if t.key == nil {
		return nil, fmt.Errorf("the table %s has no primary key to name its rows by", name)
	}
	for _, fence := range t.fences {
		if !slices.ContainsFunc(columns, func(column []string) bool { return column[0] == fence }) {
			return nil, fmt.Errorf("the table %s has no column %q, which is under fences", name, fence)
		}
	}
	rows, err := s.query(fmt.Sprintf("CALL fencesim.watch(%s); SELECT to_jsonb(t.*) FROM %s t", literal(name), columns[0][3]))
	t.initial = make([]row, len(rows))
	for i := range rows {
		err = errors.Join(err, json.Unmarshal([]byte(rows[i][0]), &t.initial[i]))
	}
	return t, err
}

// restoreSchema brings the database back to what the setup left.
func (s *server) restoreSchema() error {
	// Each TRUNCATE leaves files and rows of the catalogue behind.
	const runsBetweenCleanings = 100
	s.runs++
	statements := []string{s.restore}
	if s.altered {
		statements = []string{"SET LOCAL client_min_messages = error; CALL fencesim.drop_all()"}
	}
	if s.runs%runsBetweenCleanings == 0 {
		statements = append(statements, "VACUUM pg_class, pg_attribute, pg_depend, pg_type, pg_index", "CHECKPOINT")
	}
	for _, statement := range statements {
		if _, err := s.query(statement); err != nil {
			return err
		}
	}
	if s.altered {
		s.altered = false
		return s.makeSchema()
	}
	return nil
}
