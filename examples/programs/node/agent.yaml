version: 2
servers:
  redis:
    system: redis
    failover: durable
    locks: ["lock:tickets:*"]
  db:
    system: postgres
    setup: tickets.sql
    records: [tickets]
    fences: {tickets: [fence]}
  model:
    system: http
    https: true
    hosts: [model.example.com]
    routes:
      - {match: POST /v1/messages, takes: "uniform(2s, 20s)", replies: [reply.json]}
programs:
  - name: agent
    count: 2
    command: [node, agent.mjs]
    env: {REDIS_URL: "${redis.url}", DATABASE_URL: "${db.url}"}
