version: 2
about: A holder's context ends as soon as it no longer holds the lock.
servers:
  redis: {system: redis, real: true, failover: durable, locks: ["rueidislock:0:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDR: "${redis.addr}"}
    says: {holds: "got *", lost: "lost *", done: "done with *"}
promises: {honest_lock: true, max_overlap: 1s}
