version: 2
about: Under every fault, a holder is told the truth and hears of every gap.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDR: "${redis.addr}"}
    says: {holds: "got *", renewed: "renewed *", lost: "lost *", done: "done with *"}
promises: {honest_lock: true, no_silent_gap: true}
