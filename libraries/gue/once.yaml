version: 2
about: What a job writes in its own transaction is never written twice, and no job is lost.
servers:
  db: {system: postgres, setup: schema.sql}
programs:
  - name: worker
    count: 2
    go: .
    env: {DATABASE_URL: "${db.url}"}
duration: 1m
finally:
  - server: db
    query: >-
      SELECT count(*), count(DISTINCT job_id)
      FROM (SELECT job_id FROM gue_jobs UNION ALL SELECT job_id FROM finished_jobs_log) AS jobs
    equals: 2 2
