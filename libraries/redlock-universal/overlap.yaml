version: 2
about: A holder's signal is aborted when it no longer holds the lock.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    env: {REDIS_URL: "${redis.url}"}
    says: {holds: "got *", lost: "lost *", done: "done with *"}
promises: {max_overlap: 1s}
