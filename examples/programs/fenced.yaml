version: 2
about: The same worker, with a fence in the record
servers:
  redis:
    system: redis
    failover: durable
    setup: orders.redis
    locks: ["lock:orders:*"]
    records: ["orders:*"]
    fences: {"orders:*": [fence]}
programs:
  - name: worker
    count: 2
    go: ./fenced-worker
    env: {REDIS_ADDR: "${redis.addr}"}
