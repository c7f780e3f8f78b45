version: 2
about: A job runs in one worker at a time, while each living worker can reach Redis.
servers:
  redis: {system: redis, real: true, failover: durable, locks: ["bull:orders:*:lock"]}
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    env:
      REDIS_HOST: ${redis.host}
      REDIS_PORT: ${redis.port}
      MSGPACKR_NATIVE_ACCELERATION_DISABLED: true # with an addon loaded, Node must start anew for each process
    guarded: {begins: "working on *", ends: "done with *"}
faults: [crash, response-loss]
duration: 1m
