package conformance

import (
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lib/pq"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func TestPostgres(t *testing.T) {
	var running string
	newPostgres(t).row("SHOW server_version", &running)
	version(t, systems.Targets(), "postgres", "PostgreSQL "+running)
	t.Parallel()

	const lock = "coordinator: {system: postgres}, "
	inRow := rig{design: lock + "target: {system: postgres, placement: remote}", open: openPostgres, short: 2 * time.Second}
	shared := rig{design: lock + "target: {system: postgres}", open: openPostgres, short: 2 * time.Second}
	subquery := rig{
		design: lock + "target: {system: postgres, guard: subquery}",
		open:   openPostgres,
		short:  2 * time.Second,
	}
	advisory := rig{design: "contract: lock, " + inRow.design, open: openPostgres}
	for name, r := range map[string]rig{"token in the row": inRow, "lease row FOR SHARE": shared, "advisory lock": advisory} {
		r.sequences(t, name)
		r.story(t, "zombie/"+name, r.zombie(), "refused: UPDATE 0", lock+"target: {system: postgres, checks: [version]}")
		r.acceptsOneOfOverlappingWrites(t, name)
	}
	inRow.grantsOneOfOverlappingClaims(t, func(_ *testing.T, first locks) locks { return first })

	const a, b = 0, 1
	advisory.story(t, "an advisory lock ends with its connection", []op{
		{client: a, verb: claim}, {client: b, verb: claim}, {client: a, verb: disconnect}, {client: b, verb: claim},
	}, "granted", "contract: lock, target: {system: postgres, placement: remote}")
	subquery.story(t, "a subquery lets a stale write through", []op{
		{client: a, verb: claim, time: 5 * time.Second}, {client: a, verb: read}, {client: a, verb: begin, value: 1},
		{client: b, verb: await, time: long}, {client: b, verb: read}, {client: a, verb: finish}, {client: b, verb: read},
	}, "value 1", shared.design)

	// The model makes such a write one step, which is right if no takeover can come in the middle of it.
	t.Run("FOR SHARE keeps a takeover out", func(t *testing.T) {
		t.Parallel()
		l, _ := openPostgres(t, design(t, shared.design))
		p := l.(*postgres)
		g, _ := p.claim(a, 0, 5*time.Second)
		_, tag, _ := p.read(0, g.token)
		finish := p.begin(0, g.token, tag, 1)
		time.Sleep(g.ttl)
		_, err := p.db.Exec(
			p.sql(
				"SET LOCAL lock_timeout = 500; UPDATE {leases} SET token = token + 1 WHERE key = 0 AND expires <= clock_timestamp()",
			),
		)
		if got := sqlState(err); got != "SQLSTATE 55P03" {
			t.Errorf("the takeover gave %q, and did not wait for the write", got)
		}
		if refusal := finish(); refusal != "" {
			t.Errorf("the write was refused: %s", refusal)
		}
	})
}

// postgres keeps leases in one table and records in another.
type postgres struct {
	t      *testing.T
	db     *sql.DB
	prefix string
	target spec.Target
	// sessions has the connection of each advisory lock. It is nil for lease rows.
	sessions map[*grant]*sql.DB
}

func dialPostgres(t *testing.T) *sql.DB {
	db, err := sql.Open("postgres", server(t, "FENCESIM_POSTGRES"))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func newPostgres(t *testing.T) *postgres {
	p := &postgres{t: t, db: dialPostgres(t), prefix: unique()}
	_, err := p.db.Exec(p.sql(`
		CREATE TABLE {leases} (key int PRIMARY KEY, token bigint DEFAULT 0, expires timestamptz DEFAULT '-infinity');
		CREATE TABLE {records} (key int PRIMARY KEY, value bigint DEFAULT 0, version bigint DEFAULT 0, token bigint DEFAULT 0);
		INSERT INTO {leases} SELECT generate_series(0, %d);
		INSERT INTO {records} SELECT key FROM {leases}`, keys-1))
	check(t, err)
	return p
}

func openPostgres(t *testing.T, s *spec.Scenario) (locks, records) {
	p := newPostgres(t)
	if p.target = s.Targets[0]; s.Contract == spec.Lock {
		p.sessions = map[*grant]*sql.DB{}
	}
	return p, p
}

// sql fills in the tables' names, and numbers.
func (p *postgres) sql(format string, numbers ...any) string {
	return strings.NewReplacer("{leases}", p.prefix+"_leases", "{records}", p.prefix+"_records").
		Replace(fmt.Sprintf(format, numbers...))
}

// row reports false if there is none.
func (p *postgres) row(query string, into ...any) bool {
	p.t.Helper()
	err := p.db.QueryRow(query).Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return false
	}
	check(p.t, err)
	return true
}

type execer interface {
	Exec(query string, args ...any) (sql.Result, error)
}

// update gives "" if it changed a row, and otherwise the server's answer.
func update(on execer, query string) string {
	result, err := on.Exec(query)
	if err != nil {
		return sqlState(err)
	}
	n, _ := result.RowsAffected() // fails only for a statement that has no count
	return either(n == 1, "", fmt.Sprint("UPDATE ", n))
}

func sqlState(err error) string {
	if failure, ok := errors.AsType[*pq.Error](err); ok {
		return "SQLSTATE " + string(failure.Code)
	}
	return fmt.Sprint(err)
}

func (p *postgres) claim(_, key int, ttl time.Duration) (*grant, bool) {
	g := &grant{key: key, ttl: ttl}
	if p.sessions == nil {
		return g, p.row(p.sql(`UPDATE {leases} SET token = token + 1, expires = clock_timestamp() + interval '%d ms'
			WHERE key = %d AND expires <= clock_timestamp() RETURNING token`, ttl.Milliseconds(), key), &g.token)
	}
	session, locked := dialPostgres(p.t), false
	check(
		p.t,
		session.QueryRow(p.sql("SELECT pg_try_advisory_lock('{leases}'::regclass::int, %d), pg_backend_pid()", key)).
			Scan(&locked, &g.id),
	)
	if !locked {
		session.Close()
		return nil, false
	}
	p.sessions[g], g.ttl = session, fence.Forever
	return g, p.row(p.sql("UPDATE {leases} SET token = token + 1 WHERE key = %d RETURNING token", key), &g.token)
}

const whileLive = " WHERE key = %d AND token = %d AND expires > clock_timestamp()"

func (p *postgres) renew(g *grant) (held bool) {
	if p.sessions == nil {
		return update(
			p.db,
			p.sql(
				"UPDATE {leases} SET expires = clock_timestamp() + interval '%d ms'"+whileLive,
				g.ttl.Milliseconds(),
				g.key,
				g.token,
			),
		) == ""
	}
	p.row(p.sql("SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND pid = %d", number(g.id)), &held)
	return held
}

func (p *postgres) release(g *grant) (held bool) {
	if p.sessions == nil {
		return update(p.db, p.sql("UPDATE {leases} SET expires = '-infinity'"+whileLive, g.key, g.token)) == ""
	}
	defer p.sessions[g].Close()
	err := p.sessions[g].QueryRow(p.sql("SELECT pg_advisory_unlock('{leases}'::regclass::int, %d)", g.key)).Scan(&held)
	return err == nil && held
}

func (p *postgres) disconnect(g *grant) {
	p.sessions[g].Close()
	eventually(p.t, "the server has seen the connection close", func() bool {
		return !p.row(p.sql("SELECT 1 FROM pg_stat_activity WHERE pid = %d", number(g.id)), new(int))
	})
}

func (p *postgres) read(record int, token uint64) (value int64, tag, refusal string) {
	query := p.sql("SELECT value, version FROM {records} WHERE key = %d", record)
	if p.target.FencedReads {
		query = p.sql(
			"UPDATE {records} SET token = %[1]d WHERE key = %[2]d AND token <= %[1]d RETURNING value, version",
			token,
			record,
		)
	}
	found := p.row(query, &value, &tag)
	return value, tag, either(found, "", "UPDATE 0")
}

func (p *postgres) guardedUpdate(record int, token uint64, tag string, value int64) string {
	guard := "token <= " + strconv.FormatUint(token, 10)
	if p.target.Placement == spec.Colocated {
		guard = p.sql(
			"EXISTS (SELECT FROM {leases}"+whileLive+"%s)",
			record,
			token,
			either(p.target.Guard == spec.Subquery, "", " FOR SHARE"),
		)
	}
	return p.sql(
		"UPDATE {records} SET value = %d, version = version + 1, token = %d WHERE key = %d AND version = %d AND %s",
		value,
		token,
		record,
		number(tag),
		guard,
	)
}

func (p *postgres) write(record int, token uint64, tag string, value int64) string {
	return update(p.db, p.guardedUpdate(record, token, tag, value))
}

// begin makes the write wait behind a transaction that has locked its row.
func (p *postgres) begin(record int, token uint64, tag string, value int64) func() string {
	blocker, err := p.db.Begin()
	check(p.t, err)
	var pid int
	check(
		p.t,
		blocker.QueryRow(p.sql("SELECT pg_backend_pid() FROM {records} WHERE key = %d FOR UPDATE", record)).Scan(&pid),
	)
	done := make(chan string, 1)
	go func() { done <- p.write(record, token, tag, value) }()
	eventually(p.t, "the write waits", func() bool {
		return p.row(p.sql("SELECT 1 FROM pg_stat_activity WHERE %d = ANY (pg_blocking_pids(pid))", pid), new(int))
	})
	return func() string {
		check(p.t, blocker.Commit())
		return <-done
	}
}
