version: 2
about: A task's context ends before another server is given the task.
servers:
  redis: {system: redis, real: true, failover: durable}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_ADDR: "${redis.addr}", PROCESS: "${process}"}
    guarded: {begins: "got *", ends: ["lost *", "done with *"]}
# Any lease overlaps when its holder is frozen or has a wrong clock, so those faults are left out.
faults: [delay, response-loss, partition, crash, failover]
duration: 3m
