version: 2
servers:
  db: {system: postgres, setup: schema.sql, records: [orders]}
programs:
  - name: worker
    count: 2
    command: [python3, worker.py]
    env: {DATABASE_URL: "${db.url}"}
faults: []
