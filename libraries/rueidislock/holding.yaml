version: 2
about: With no fault, a holder that is far from Redis keeps its lock.
servers:
  redis: {system: redis, real: true, failover: durable, locks: ["rueidislock:0:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDR: "${redis.addr}"}
    never: ["lost *"]
network: {latency: 100ms}
faults: []
