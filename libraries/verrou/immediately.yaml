version: 2
about: After acquireImmediately, the lock lasts for its remaining time, if no process is frozen and no clock is wrong.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    command: [node, worker.mjs]
    env: {REDIS_URL: "${redis.url}", IMMEDIATELY: yes}
    guarded: {begins: "working on *", ends: "done with *"}
# Any lease overlaps when its holder is frozen or has a wrong clock, so those faults are left out.
faults: [delay, response-loss, partition, crash, failover]
