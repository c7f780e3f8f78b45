version: 2
servers:
  redis: {system: redis, failover: durable, locks: ["lock:orders:*"]}
  db: {system: postgres, setup: schema.sql, records: [orders], fences: {orders: [fence]}}
  model:
    system: http
    hosts: [api.example.com]
    routes:
      - {match: POST /v1/summaries, takes: "lognormal(4s, 1)", replies: [summary.json]}
programs:
  - name: agent
    count: 2
    command: [python3, fenced_agent.py]
    env: {REDIS_URL: "${redis.url}", DATABASE_URL: "${db.url}"}
