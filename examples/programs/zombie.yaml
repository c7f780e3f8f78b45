version: 2
about: A worker that trusts its lock
servers:
  redis:
    system: redis
    failover: durable
    setup: orders.redis
    locks: ["lock:orders:*"]
    records: ["orders:*"]
programs:
  - name: worker
    count: 2
    go: ./worker
    env: {REDIS_ADDR: "${redis.addr}"}
