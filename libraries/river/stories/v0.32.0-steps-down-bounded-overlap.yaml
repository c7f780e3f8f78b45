# A failure of bounded-overlap, found by simrun in ../steps-down.yaml.
# worker-1, since 280ms, and worker-2, since 17.22s, both believed that they held river_leader leadership, for over 15s in which both were running.
#
#    0.270s  worker-1 takes the lock river_leader leadership for 14.9s.
#    0.280s  worker-1 prints: got leadership.
#    2.756s  worker-1 is cut off from db for 30s, from just before its COMMIT.
#   15.170s  worker-1's lock river_leader leadership has expired.
#   17.213s  worker-2 takes the lock river_leader leadership for 14.94s.
#   17.223s  worker-2 prints: got leadership.
#   32.223s  worker-1, since 280ms, and worker-2, since 17.22s, both believed that they held river_leader leadership, for over 15s in which both were running.
#
# Replay it:                 simrun replay v0.32.0-steps-down-bounded-overlap.yaml --allow-commands
# Try it on another design:  simrun replay v0.32.0-steps-down-bounded-overlap.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: steps-down
about: A leader that is cut off stops within the length of a lease after another has begun.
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
  max_overlap: 15s
failure:
  invariant: bounded-overlap
  seed: "aimed:2x1.quiet324.10.28.0.59880000000"
script:
  - "cut worker-1 off from that service before \"claim\" to db for 30s (time 2)"
