version: 2
about: A holder keeps its lock unless a fault is in the way.
servers:
  redis: {system: redis, real: true, failover: durable, locks: ["rueidislock:0:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDR: "${redis.addr}"}
    says: {holds: "got *", lost: "lost *", done: "done with *"}
promises: {no_needless_loss: true}
