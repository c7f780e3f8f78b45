# A failure of no-needless-loss, found by simrun in ../holding.yaml.
# worker-1's grant of bull:orders:order-7:lock expired while it relied on it, and nothing had kept it from renewing.
#
#    0.230s  worker-1 takes the lock bull:orders:order-7:lock for 5s.
#    0.240s  worker-1 prints: working on order-7.
#    2.720s  worker-1 gets SIGTERM just before its EVAL bull:orders:order-7:lock.
#    7.730s  worker-1's grant of bull:orders:order-7:lock expired while it relied on it, and nothing had kept it from renewing.
#
# Replay it:                 simrun replay 4.12.7-holding-no-needless-loss.yaml --allow-commands
# Try it on another design:  simrun replay 4.12.7-holding-no-needless-loss.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: holding
about: A worker keeps the lock of its job unless a fault is in the way.
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    dir: ".."
    env:
      MSGPACKR_NATIVE_ACCELERATION_DISABLED: "true"
      REDIS_HOST: "${redis.host}"
      REDIS_PORT: "${redis.port}"
    says:
      holds: ["working on *"]
      done: ["done with *"]
servers:
  redis:
    system: redis
    real: true
    failover: durable
    locks: ["bull:orders:*:lock"]
duration: 1m
promises:
  no_needless_loss: true
failure:
  invariant: no-needless-loss
  seed: "aimed:2x1.quiet324.1.21.0.6250000000.4.20.0.0.5.100.1.6250000000"
script:
  - "crash worker-1 before \"renewal bull:orders:order-7:lock\" to redis with SIGTERM and restart it"
