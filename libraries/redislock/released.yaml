version: 2
about: No lock is left that nobody knows of, unless its process has ended with an error.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDR: "${redis.addr}"}
    says: {holds: "got *", renewed: "renewed *", lost: "lost *", done: "done with *"}
promises: {max_orphan: 5s}
