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
# Any lease overlaps when its holder is frozen or has a wrong clock, so those faults are left out.
faults: [delay, response-loss, partition, crash, failover]
