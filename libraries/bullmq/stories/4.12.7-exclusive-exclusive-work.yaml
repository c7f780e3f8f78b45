# A failure of exclusive-work, found by simrun in ../exclusive.yaml.
# worker-2 began guarded work on order-7 while worker-1 was still inside its own.
#
#    0.230s  worker-1 takes the lock bull:orders:order-7:lock for 5s.
#    0.240s  worker-1 prints: working on order-7.
#    2.720s  worker-1 gets SIGTERM just before its EVAL bull:orders:order-7:lock.
#    7.731s  worker-1's lock bull:orders:order-7:lock has expired.
#   10.271s  worker-2 takes the lock bull:orders:order-7:lock for 5s.
#   10.281s  worker-2 prints: working on order-7.
#
# Replay it:                 simrun replay 4.12.7-exclusive-exclusive-work.yaml --allow-commands
# Try it on another design:  simrun replay 4.12.7-exclusive-exclusive-work.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: exclusive
about: A job runs in one worker at a time, while each living worker can reach Redis.
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    dir: ".."
    env:
      MSGPACKR_NATIVE_ACCELERATION_DISABLED: "true"
      REDIS_HOST: "${redis.host}"
      REDIS_PORT: "${redis.port}"
    guarded:
      begins: ["working on *"]
      ends: ["done with *"]
servers:
  redis:
    system: redis
    real: true
    failover: durable
    locks: ["bull:orders:*:lock"]
duration: 1m
faults: [crash, response-loss]
failure:
  invariant: exclusive-work
  seed: "1"
script:
  - "crash worker-1 before \"renewal bull:orders:order-7:lock\" to redis with SIGTERM and restart it"
