version: 2
about: The jobs of a named queue run one at a time.
servers:
  db: {system: postgres, setup: schema.sql}
programs:
  - name: worker
    count: 2
    command: [node, worker.mjs]
    env: {DATABASE_URL: "${db.url}"}
    guarded: {begins: "working on *", ends: "done with *"}
duration: 40s
