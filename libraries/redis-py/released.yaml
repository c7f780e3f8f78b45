version: 2
about: A lock is given up once its holder has finished and can reach Redis.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    command: [python3, worker.py]
    env: {REDIS_URL: "${redis.url}"}
    says: {holds: "got *", done: "done with *"}
promises: {max_orphan: 5s}
