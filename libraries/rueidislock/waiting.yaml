version: 2
about: A waiter sleeps until the lock changes.
servers:
  redis: {system: redis, real: true, failover: durable, locks: ["rueidislock:0:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDR: "${redis.addr}"}
promises: {max_waiter_requests: 10}
