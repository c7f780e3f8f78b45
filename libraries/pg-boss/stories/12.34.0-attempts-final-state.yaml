# A failure of final-state, found by simrun in ../attempts.yaml.
# At the end, db answers "SELECT count(*) FROM pgboss.job WHERE state = 'completed' AND (output->>'attempt')::int <> retry_count" with "1", and not "0".
#
#    0.190s  worker-1 takes the lock job 00000000-0000-4000-8000-000000000007 for 15s.
#    0.200s  worker-1 prints: working on attempt 0.
#   10.200s  worker-1 is frozen for 5.99s, just before its UPDATE job_common.
#   15.190s  worker-1's lock job 00000000-0000-4000-8000-000000000007 has expired.
#   16.191s  worker-2 takes the lock job 00000000-0000-4000-8000-000000000007 for 15s.
#   16.200s  worker-2's lock job 00000000-0000-4000-8000-000000000007 is gone, since worker-1 ended it.
#   16.201s  worker-2 prints: working on attempt 1.
#   30.241s  At the end, db answers "SELECT count(*) FROM pgboss.job WHERE state = 'completed' AND (output->>'attempt')::int <> retry_count" with "1", and not "0".
#
# Replay it:                 simrun replay 12.34.0-attempts-final-state.yaml --allow-commands
# Try it on another design:  simrun replay 12.34.0-attempts-final-state.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: attempts
about: A job is completed only by its latest attempt.
programs:
  - name: worker
    count: 2
    command: [node, worker.mjs]
    dir: ".."
    env:
      DATABASE_URL: "${db.url}"
servers:
  db:
    system: postgres
    setup: "../schema.sql"
    leases: "SELECT id, retry_count FROM pgboss.job WHERE state = 'active' AND started_on + expire_seconds * interval '1s' > now()"
duration: 2m
finally:
  - server: db
    query: "SELECT count(*) FROM pgboss.job WHERE state = 'completed' AND (output->>'attempt')::int <> retry_count"
    equals: "0"
failure:
  invariant: final-state
  seed: "aimed:2x1.quiet324.6.39.0.6000000000"
script:
  - "pause worker-1 before \"release job_common\" to db until its lease lapses and 1s more"
