version: 2
about: Nobody else gets the lock before Until, if no process is frozen and no clock is wrong.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDRS: "${redis.addr}"}
    guarded: {begins: "working on *", ends: "done with *"}
# Any lease overlaps when its holder is frozen or has a wrong clock, so those faults are left out.
faults: [delay, response-loss, partition, crash, failover]
