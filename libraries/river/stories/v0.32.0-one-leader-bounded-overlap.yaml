# A failure of bounded-overlap, found by simrun in ../one-leader.yaml.
# worker-1 and worker-2 both believed that they held river_leader leadership, for over 1s in which both were running.
#
#    0.270s  worker-1 takes the lock river_leader leadership for 14.9s.
#    0.280s  worker-1 prints: got leadership.
#    5.380s  worker-1 is frozen for 9.79s, just before its INSERT river_leader.
#   15.170s  worker-1's lock river_leader leadership has expired.
#   17.370s  worker-2 takes the lock river_leader leadership for 14.94s.
#   17.380s  worker-2 prints: got leadership.
#   18.380s  worker-1 and worker-2 both believed that they held river_leader leadership, for over 1s in which both were running.
#
# Replay it:                 simrun replay v0.32.0-one-leader-bounded-overlap.yaml --allow-commands
# Try it on another design:  simrun replay v0.32.0-one-leader-bounded-overlap.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: one-leader
about: Only one client at a time runs the leader's services.
programs:
  - name: worker
    count: 2
    go: "."
    dir: ".."
    env:
      DATABASE_URL: "${db.url}"
    says:
      holds: ["got *"]
      lost: ["lost *"]
      done: ["done with *"]
servers:
  db:
    system: postgres
    setup: "../schema.sql"
    leases: "SELECT 'leadership', leader_id, elected_at FROM river_leader WHERE expires_at > now()"
duration: 1m
promises:
  max_overlap: 1s
failure:
  invariant: bounded-overlap
  seed: "14887079200376242419"
script:
  - "pause worker-1 before \"INSERT river_leader\" to db until its lease lapses (time 2)"
