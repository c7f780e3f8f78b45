// Package postgres is the real PostgreSQL as a server of a run, on a virtual clock.
//
// Each connection has a backend process, which runs only when it is stepped; backends are kept for later connections.
// The bytes pass through unchanged. What a statement reads and writes is told by a policy and a trigger on each table of
// records (watch.sql), and who holds a lock is asked of the server over a connection of our own.
package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fencesim/fencesim/internal/program/lockstep"
	"github.com/fencesim/fencesim/internal/program/servers"
	"github.com/fencesim/fencesim/internal/program/servers/preload"
	"github.com/fencesim/fencesim/sim/spec"
)

type server struct {
	servers.Defaults
	config servers.Config
	clock  *preload.Clock
	// own is the superuser's connection, whose backend runs freely.
	own  *pgconn.PgConn
	idle []*backend

	setup  string
	tables []*table
	// restore undoes a run, unless altered says that it has changed the schema.
	restore string
	altered bool
	runs    int
	// leaseTable is the first that the query of leases reads. leaseLength is that of the latest lease, which is the best
	// guess for the next.
	leaseTable  string
	leaseLength time.Duration

	state
}

// state is what belongs to one run.
type state struct {
	run servers.Run
	now time.Duration
	// conns are those that have a backend, and opened counts all that have had one.
	conns  []*conn
	opened uint32
	// versions has the data of each record that exists, after each of its writes.
	versions map[string][]string
	// committed has the IDs of the writes that are known to have landed.
	committed map[string]bool

	leases []*lease
	// snapshot says which transactions had ended when the leases were last read.
	snapshot string
	// advisory has who holds each advisory lock. It is nil until something has spoken of one.
	advisory map[string]*conn
	// exclusive is set once a program may have locked a whole table.
	exclusive bool
}

// Start starts a server.
func Start(ctx context.Context, config servers.Config) (servers.Server, error) {
	programs, err := findPrograms()
	if err != nil {
		return nil, err
	}
	s := &server{config: config, leaseTable: append(parseStatements(config.Leases), &statement{})[0].table}
	if config.Setup != "" {
		s.setup, err = servers.ReadText(config.Setup)
	}
	if err != nil {
		return nil, config.Error("setup", err)
	}
	s.clock, err = preload.NewClock(ctx)
	if err != nil {
		return nil, err
	}
	s.committed = map[string]bool{}
	err = s.startCluster(ctx, programs)
	if err == nil {
		err = s.makeSchema()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// patience is how long, in real time, a statement of our own may take.
const patience = 2 * time.Minute

// query executes statements of our own, and returns the rows of the last as text.
func (s *server) query(sql string) (rows [][]string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	results, err := s.own.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, err
	}
	for _, values := range results[len(results)-1].Rows {
		rows = append(rows, asText(values))
	}
	return rows, nil
}

func asText(values [][]byte) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

func (s *server) Reset(run servers.Run) error {
	lockstep.Join(int(s.own.PID()))
	if err := s.endSessions(); err != nil {
		return err
	}
	if err := errors.Join(s.clock.Reset(), s.restoreSchema()); err != nil {
		return err
	}
	s.state = state{run: run, versions: map[string][]string{}, committed: map[string]bool{}}
	for _, t := range s.tables {
		for _, r := range t.initial {
			s.versions[t.recordOf(r).Name] = []string{t.data(r)}
		}
	}
	s.noteAdvisory(s.setup)
	_, _, err := s.changesOfLeases(nil, nil)
	return err
}

// endSessions cancels whatever is under way, and rolls every transaction back.
func (s *server) endSessions() (err error) {
	for _, c := range s.conns {
		if len(c.expected) > 0 {
			err = errors.Join(err, c.backend.Signal(syscall.SIGINT))
		}
	}
	for _, c := range s.conns {
		err = errors.Join(err, s.recycle(c.backend))
	}
	s.conns = nil
	return err
}

func (s *server) Advance(now time.Duration) error {
	s.now = now
	if err := errors.Join(s.clock.Set(now), s.expireLeases()); err != nil {
		return err
	}
	return s.settle(slices.DeleteFunc(slices.Clone(s.conns), func(c *conn) bool { return c.backend.NextTimer > now })...)
}

func (s *server) NextTimer() time.Duration {
	next := servers.Never
	for _, c := range s.conns {
		next = min(next, c.backend.NextTimer)
	}
	for _, l := range s.leases {
		next = min(next, l.deadline)
	}
	return next
}

// settle steps some connections' backends, and then all of them for as long as one signals another.
func (s *server) settle(due ...*conn) error {
	for len(due) > 0 {
		signalled := false
		for _, c := range due {
			woke, err := c.step()
			if err != nil {
				return err
			}
			signalled = signalled || woke
		}
		due = nil
		if signalled {
			due = slices.Clone(s.conns)
		}
	}
	return nil
}

// Fail implements [servers.Server]. A synchronous standby takes over, with every commit and no session.
func (s *server) Fail(spec.ServerFailover, time.Duration) error {
	if err := s.endSessions(); err != nil {
		return err
	}
	held, freed, err := s.changesOfAdvisoryLocks(nil)
	s.observe(held, freed)
	return err
}

func (s *server) observe(groups ...[]servers.Observation) {
	for _, o := range slices.Concat(groups...) {
		s.run.Observe(o)
	}
}

// Query returns the values of a query's rows, with a space between two.
func (s *server) Query(query string) (string, error) {
	if err := s.endSessions(); err != nil {
		return "", err
	}
	rows, err := s.query("SET TRANSACTION READ ONLY;" + query)
	return strings.Join(slices.Concat(rows...), " "), err
}

func (s *server) Close() error {
	if s.own != nil {
		_ = s.own.Conn().Close() // the server is about to be stopped
	}
	for _, c := range s.conns {
		c.backend.close()
	}
	for _, b := range s.idle {
		b.close()
	}
	return s.clock.Close()
}
