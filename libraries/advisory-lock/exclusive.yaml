version: 2
about: Never more than one process is active, while PostgreSQL stays up and none is frozen.
servers:
  db: {system: postgres}
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    env: {DATABASE_URL: "${db.url}"}
    guarded: {begins: "working on *", ends: "done with *"}
# A frozen holder cannot hear that its session has ended, and a failover ends them all, so those faults are left out.
faults: [delay, response-loss, partition, crash]
