version: 2
about: Workers in Go, Python and Node on one lock, of which only Python's forgets the fence
servers:
  redis:
    system: redis
    failover: durable
    setup: orders.redis
    locks: ["lock:orders:*"]
    records: ["orders:*"]
    fences: {"orders:*": [fence]}
programs:
  - {name: go, go: ./fenced-worker, env: {REDIS_ADDR: "${redis.addr}"}}
  - {name: python, command: [python3, python/reprice.py], env: {REDIS_URL: "${redis.url}"}}
  - {name: node, command: [node, node/reprice.mjs], env: {REDIS_URL: "${redis.url}"}}
