package conformance

import (
	"database/sql"
	"testing"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Transactions are the simulator's own, so here a whole run is the model: A
// reads, B reads and commits, and A writes back what it read plus one.
func TestPostgresIsolation(t *testing.T) {
	answers := map[string]bool{}
	for isolation, level := range map[spec.Isolation]sql.IsolationLevel{spec.ReadCommitted: sql.LevelReadCommitted, spec.Serializable: sql.LevelSerializable} {
		p := newPostgres(t)
		start := func() (commit func() string) {
			tx, err := p.db.BeginTx(t.Context(), &sql.TxOptions{Isolation: level})
			check(t, err)
			var value int64
			check(t, tx.QueryRow(p.sql("SELECT value FROM {records} WHERE key = 0")).Scan(&value))
			return func() string {
				if refusal := update(tx, p.sql("UPDATE {records} SET value = %d WHERE key = 0", value+1)); refusal != "" {
					check(t, tx.Rollback())
					return answer(refusal)
				}
				check(t, tx.Commit())
				return answer("")
			}
		}
		a := start()
		b := start()
		if got := b(); got != answer("") {
			t.Fatalf("%s: B's write was %s", isolation, got)
		}
		got := a()
		if want := firstWriteOfA(t, isolation); got != want {
			t.Errorf("%s: on the server A's write was %s, but in the model %s", isolation, got, want)
		}
		answers[got] = true
	}
	if len(answers) != 2 {
		t.Error("the story does not tell the two levels apart")
	}
}

func firstWriteOfA(t *testing.T, isolation spec.Isolation) string {
	s := design(
		t,
		"contract: transaction, workers: 2, tasks: 1, target: {system: postgres}, transaction: {work_inside: true, isolation: "+string(
			isolation,
		)+"}",
	)
	s.Script = []spec.Step{"hold A before-commit until B is done"}
	r, err := sim.Replay(*s, sim.Options{})
	check(t, err)
	for _, e := range r.History.Events {
		if e.Actor == 0 && (e.Kind.Commit() || e.Kind == history.Refused) {
			return answer(r.History.Setup.Targets[0].Codes[e.Refusal])
		}
	}
	return "never sent"
}
