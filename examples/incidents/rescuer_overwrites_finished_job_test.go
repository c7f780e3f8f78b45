package incidents

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// riverqueue/river#1302. The rescuer reads a job as overdue, and then updates it
// by its ID alone, whatever has become of it since.
func TestRescuerOverwritesFinishedJob(t *testing.T) {
	const slowRescuer = `
version: 1
contract: cas
workers: 1
tasks: 1
resources: [jobs/1]
faults: [{name: stall, calls: [rescue], size: "uniform(1s, 20s)", rate: 0.5}]
`
	t.Run("broken", breaks(slowRescuer, jobQueue{}.design, race{
		invariants.NoLostUpdate: {"the job is overdue", "rescuer marks the job retryable"},
		"completed-job-rests": {
			"the job is overdue",
			"marks the job completed",
			"rescuer marks the job retryable",
			"runs the job again",
		},
	}))
	t.Run("half fixed", breaks(slowRescuer, jobQueue{requiresRunning: true}.design, race{
		invariants.NoLostUpdate: {
			"the job is overdue",
			"marks the job retryable",
			"marks the job running",
			"rescuer marks the job retryable",
		},
	}))
	t.Run("fixed", holds(slowRescuer, jobQueue{requiresRunning: true, requiresOverdue: true}.design))
}

// jobQueue has the conditions of the rescuer's UPDATE.
type jobQueue struct{ requiresRunning, requiresOverdue bool }

func (q jobQueue) design(w *sim.World) {
	const rescueAfter = 30 * time.Second
	type row struct {
		state       string
		attemptedAt time.Duration
		// stored lets no-lost-update see which write an update was based on.
		stored sim.Reply
	}
	rests := w.Invariant("completed-job-rests")
	db := w.Service("postgres", history.Target)
	var job row
	var completed bool
	mark := func(s *sim.Server, basis row, state string) {
		s.Note("%s marks the job %s", s.Caller(), state)
		job.state, job.stored = state, s.Write(fence.Grant{}, basis.stored, 0)
		completed = completed || state == "completed"
	}

	w.Worker(func(t *sim.Task) history.Outcome {
		sim.Call(t, db, "insert", func(s *sim.Server) bool { mark(s, job, "available"); return true })
		t.Sleep(time.Minute)
		return history.OutcomeCommitted
	})

	for _, name := range []string{"runner-1", "runner-2"} {
		w.Actor(name, func(a *sim.Actor) {
			for ; a.Now() < 2*time.Minute; a.Sleep(5 * time.Second) {
				mine, _ := sim.Call(a, db, "fetch", func(s *sim.Server) row {
					if job.state != "available" && job.state != "retryable" {
						return row{}
					}
					rests.Require(!completed, "%s runs the job again, though it was completed", name)
					job.attemptedAt = s.Now()
					mark(s, job, "running")
					return job
				})
				if mine.state == "" {
					continue
				}
				a.SleepBetween(20*time.Second, 50*time.Second)
				result := a.Choose("completed", "retryable")
				sim.Call(a, db, "finish", func(s *sim.Server) bool {
					if job == mine {
						mark(s, job, result)
					}
					return true
				})
			}
		})
	}

	w.Actor("rescuer", func(a *sim.Actor) {
		for ; a.Now() < 2*time.Minute; a.Sleep(10 * time.Second) {
			cutoff := a.Now() - rescueAfter
			read, _ := sim.Call(a, db, "select", func(*sim.Server) row { return job })
			if read.state != "running" || read.attemptedAt >= cutoff {
				continue
			}
			a.Note("the job is overdue")
			sim.Call(a, db, "rescue", func(s *sim.Server) bool {
				if q.requiresRunning && job.state != "running" || q.requiresOverdue && job.attemptedAt >= cutoff {
					return false
				}
				mark(s, read, "retryable")
				return true
			})
		}
	})
}
