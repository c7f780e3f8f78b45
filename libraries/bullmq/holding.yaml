version: 2
about: A worker keeps the lock of its job unless a fault is in the way.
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
    says: {holds: "working on *", done: "done with *"}
promises: {no_needless_loss: true}
duration: 1m
