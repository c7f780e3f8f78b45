version: 2
about: A leader that is cut off stops within the length of a lease after another has begun.
servers:
  db:
    system: postgres
    setup: schema.sql
    leases: SELECT 'leadership', leader_id, elected_at FROM river_leader WHERE expires_at > now()
programs:
  - name: worker
    count: 2
    go: .
    env: {DATABASE_URL: "${db.url}"}
    says: {holds: "got *", lost: "lost *", done: "done with *"}
promises: {max_overlap: 15s}
duration: 1m
