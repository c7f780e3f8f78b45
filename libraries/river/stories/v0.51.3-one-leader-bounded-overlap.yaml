# A failure of bounded-overlap, found by simrun in ../one-leader.yaml.
# worker-1, since 320ms, and worker-2, since 17.26s, both believed that they held river_leader leadership, for over 1s in which both were running.
#
#    0.310s  worker-1 takes the lock river_leader leadership for 14.9s.
#    0.320s  worker-1 prints: got leadership.
#    5.360s  worker-1 is cut off from db for 15s, from just before its UPDATE river_leader.
#   15.210s  worker-1's lock river_leader leadership has expired.
#   17.253s  worker-2 takes the lock river_leader leadership for 14.94s.
#   17.263s  worker-2 prints: got leadership.
#   18.263s  worker-1, since 320ms, and worker-2, since 17.26s, both believed that they held river_leader leadership, for over 1s in which both were running.
#
# Replay it:                 simrun replay v0.51.3-one-leader-bounded-overlap.yaml --allow-commands
# Try it on another design:  simrun replay v0.51.3-one-leader-bounded-overlap.yaml --allow-commands --scenario DESIGN.yaml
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
  seed: "aimed:2x1.quiet324.4.32.0.0.10.83.0.32000000000"
script:
  - "cut worker-1 off from that service before \"renewal river_leader\" to db for 15s"
