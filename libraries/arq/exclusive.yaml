version: 2
about: A job runs in one worker at a time, while each living worker can reach Redis.
servers:
  redis: {system: redis, real: true, failover: durable, locks: ["arq:in-progress:*"]}
programs:
  - name: worker
    count: 2
    command: [python3, worker.py]
    env: {REDIS_URL: "${redis.url}"}
    guarded: {begins: "working on *", ends: "done with *"}
# arq says that a job may run more than once, which any fault that holds a worker up can bring about.
faults: [crash, response-loss]
