version: 2
servers:
  db: {system: postgres, setup: schema.sql, records: [orders]}
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    env: {DATABASE_URL: "${db.url}"}
faults: []
