version: 2
about: Under every fault, a holder is told the truth and hears of every gap.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    env: {REDIS_URL: "${redis.url}"}
    says: {holds: "got *", lost: "lost *", done: "done with *"}
promises: {honest_lock: true, no_silent_gap: true}
