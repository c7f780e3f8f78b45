version: 2
about: A job is completed only by its latest attempt.
servers:
  db:
    system: postgres
    setup: schema.sql
    leases: >-
      SELECT id, retry_count FROM pgboss.job
      WHERE state = 'active' AND started_on + expire_seconds * interval '1s' > now()
programs:
  - name: worker
    count: 2
    command: [node, worker.mjs]
    env: {DATABASE_URL: "${db.url}"}
duration: 2m
finally:
  - server: db
    query: SELECT count(*) FROM pgboss.job WHERE state = 'completed' AND (output->>'attempt')::int <> retry_count
    equals: 0
