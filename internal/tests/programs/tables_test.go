package programs

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

const (
	tableFaults = "[lease-expiry, delay, crash]"
	lost, stale = invariants.NoLostUpdate, invariants.NoStaleApply
)

func TestAWorkerThatReadsWorksAndWrites(t *testing.T) {
	for _, row := range []struct {
		env    string
		breaks []invariants.Name
		// except lists the stacks in which the worker cannot be written.
		except []string
	}{
		{"LOCK: true", []invariants.Name{lost, stale}, []string{"s3"}},
		{"LOCK: true, CHECK: version", []invariants.Name{stale}, []string{"s3"}},
		{"LOCK: true, CHECK: token", nil, []string{"s3"}},
		{"LOCK: true, CHECK: fence", nil, []string{"s3"}},
		{"CHECK: version", nil, nil},
		{"CHECK: increment", nil, []string{"s3", "etcd"}},
		{"LOCK: false", []invariants.Name{lost}, nil},
	} {
		for _, s := range []stack{embeddedRedis, realRedis, postgres, etcd, objects} {
			// Every push tries each row on the embedded Redis, and the rows with a version check on the others.
			isTried := *long || s.name == embeddedRedis.name || strings.Contains(row.env, "version")
			if !isTried || slices.Contains(row.except, s.name) {
				continue
			}
			t.Run(s.name+"/"+row.env, func(t *testing.T) {
				t.Parallel()
				r := expect(t, s.scenario(t, row.env, tableFaults), row.breaks...)
				for _, f := range r.Broken {
					if f.Steps > 15 {
						t.Errorf("the story of %s has %d lines", f.Invariant, f.Steps)
					}
				}
			})
		}
	}
}

func TestAWorkerThatClaimsAJobAndChargesForIt(t *testing.T) {
	for env, breaks := range jobRows() {
		t.Run(env, func(t *testing.T) {
			t.Parallel()
			s := jobs.scenario(t, env, tableFaults)
			if breaks != nil {
				s.Invariants.Except = []invariants.Name{lost}
			}
			expect(t, s, breaks...)
		})
	}
}

func TestCorrectWorkersHoldUnderEveryFault(t *testing.T) {
	for _, s := range []stack{embeddedRedis, realRedis, postgres, advisory, etcd, jobs} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			scenario := s.scenario(t, "LOCK: true, CHECK: fence, FINISH: attempt, KEY: job", "all")
			if scenario.Servers[0].System == spec.RedisServer {
				scenario.Servers[0].Failover = spec.LosesNothing
			}
			if r := expect(t, scenario); len(r.Faults) != 8 {
				t.Errorf("the faults were %v", r.Faults)
			}
		})
	}
}

func TestAnAdvisoryLockEndsWithItsConnection(t *testing.T) {
	expect(t, advisory.scenario(t, "LOCK: true", "[lease-expiry, delay]"))
	expect(t, advisory.scenario(t, "LOCK: true", "[partition]"), lost, stale)
}

func TestAFailoverOfRedisLosesALock(t *testing.T) {
	for _, s := range []stack{embeddedRedis, realRedis} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			scenario := s.scenario(t, "LOCK: true, CHECK: fence", "[failover]")
			scenario.Invariants.Except = []invariants.Name{lost, stale}
			r := search(t, scenario, sim.Options{Runs: 30})
			if len(r.Broken) == 0 || r.Broken[0].Invariant != invariants.SingleWriter {
				t.Fatal(report(r))
			}
			if remedy := r.Broken[0].Remedies[0]; remedy.Change != "set failover: durable for store" || remedy.Effect != sim.Repairs {
				t.Error(report(r))
			}
		})
	}
}

// quorumOf is three servers that hold locks, and one that holds the records.
func quorumOf(failover string) stack {
	s := embeddedRedis
	node := `{system: redis, locks: "lock:*", failover: ` + failover + "}"
	s.servers = `{store: {system: redis, failover: durable, setup: counter.redis, records: "counter:*", ` +
		`fences: {"counter:*": fence}}, a: ` + node + ", b: " + node + ", c: " + node + "}"
	return s
}

func TestAQuorumBreaksOnlyIfAServerForgets(t *testing.T) {
	const env = `LOCK: true, CHECK: fence, LOCKS: "${a.addr} ${b.addr} ${c.addr}"`
	expect(t, quorumOf("durable").scenario(t, env, "all"))
	expect(t, quorumOf("empty").scenario(t, env, "[{name: failover, rate: 0.2, size: 0s}]"), invariants.SingleWriter)
}

// The digest covers every byte of every request, and the time of every event.
func TestRunsRepeatWithAnyJobs(t *testing.T) {
	for _, s := range []stack{embeddedRedis, realRedis, postgres, etcd, jobs, objects} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			env := "LOCK: true, CHECK: fence, FINISH: attempt, KEY: job"
			if s.name == objects.name {
				env = "CHECK: version"
			}
			scenario := s.scenario(t, env, "all")
			scenario.Invariants.Except = []invariants.Name{invariants.SingleWriter, lost}
			one := search(t, scenario, sim.Options{Runs: *repeats, Search: sim.Random, Jobs: 1, NoRemedies: true})
			three := search(t, scenario, sim.Options{Runs: *repeats, Search: sim.Random, Jobs: 3, NoRemedies: true})
			if one.Digest != three.Digest || one.Runs != *repeats || one.Coverage.Accepted == 0 {
				t.Errorf("%s\n%s", report(one), report(three))
			}
		})
	}
}

func TestAReleaseThatChecksNoOwnerIsBlamedWithTwoWorkers(t *testing.T) {
	for _, how := range []string{"delete", "expire"} {
		expect(t, embeddedRedis.scenario(t, "LOCK: true, CHECK: fence, RELEASE: "+how, "[lease-expiry]"), invariants.SingleWriter)
	}
}

func TestAScriptThatNeverReachesItsRecordHasRefusedTheWrite(t *testing.T) {
	r := expect(t, embeddedRedis.scenario(t, "LOCK: true, CHECK: newest", tableFaults))
	if r.Coverage.Seen[spec.StaleWriteRefused] == 0 {
		t.Error(report(r))
	}
}

func TestLockingARowIsNoReadOfIt(t *testing.T) {
	expect(t, postgres.scenario(t, "CHECK: locked-too-late", "[]"), lost)
}

// Between its fork and its exec, any child of this process holds a copy of every connection.
func TestOtherChildProcessesChangeNoRun(t *testing.T) {
	scenario := embeddedRedis.scenario(t, "LOCK: true, CHECK: fence", "[response-loss]")
	options := sim.Options{Runs: 30, Search: sim.Random, Jobs: 1, NoRemedies: true}
	alone := search(t, scenario, options)
	go func() {
		for t.Context().Err() == nil {
			_ = exec.Command("true").Run()
		}
	}()
	if disturbed := search(t, scenario, options); disturbed.Digest != alone.Digest {
		t.Errorf("%s\n%s", report(alone), report(disturbed))
	}
}
