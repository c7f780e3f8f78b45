version: 2
about: Replies are lost with their connections. No lock is left that nobody knows of.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDR: "${redis.addr}"}
    says: {holds: "got *", renewed: "renewed *", lost: "lost *", done: "done with *"}
promises: {honest_lock: true, no_silent_gap: true, max_orphan: 5s}
faults: [response-loss]
