version: 2
about: The same as exclusive.yaml, with one try for each Lock.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDRS: "${redis.addr}", TRIES: 1}
    guarded: {begins: "working on *", ends: "done with *"}
faults: [delay, response-loss, partition, crash, failover]
