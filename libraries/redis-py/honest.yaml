version: 2
about: A worker is told that it holds the lock only if it has been granted it.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    command: [python3, worker.py]
    env: {REDIS_URL: "${redis.url}"}
    says: {holds: "got *", done: "done with *"}
promises: {honest_lock: true}
