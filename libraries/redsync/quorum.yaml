version: 2
about: The same as one-try.yaml, on three servers.
servers:
  redis1: {system: redis, failover: durable, locks: ["lock:*"]}
  redis2: {system: redis, failover: durable, locks: ["lock:*"]}
  redis3: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDRS: "${redis1.addr} ${redis2.addr} ${redis3.addr}", TRIES: 1}
    guarded: {begins: "working on *", ends: "done with *"}
# Any lease overlaps when its holder is frozen or has a wrong clock, so those faults are left out.
faults: [delay, response-loss, partition, crash, failover]
