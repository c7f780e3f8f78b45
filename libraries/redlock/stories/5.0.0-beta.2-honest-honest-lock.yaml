# A failure of honest-lock, found by simrun in ../honest.yaml.
# worker-2 was told that it has lost lock:orders, while its grant was live and nothing had gone wrong.
#
#   12.741s  worker-2 takes the lock lock:orders for 5s.
#   12.751s  worker-2 prints: got orders.
#   12.752s  worker-2 prints: lost orders.
#   12.752s  worker-2 was told that it has lost lock:orders, while its grant was live and nothing had gone wrong.
#
# Replay it:                 simrun replay 5.0.0-beta.2-honest-honest-lock.yaml --allow-commands
# Try it on another design:  simrun replay 5.0.0-beta.2-honest-honest-lock.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: honest
about: Under every fault, a holder is told the truth and hears of every gap.
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    dir: ".."
    env:
      REDIS_URL: "${redis.url}"
    says:
      holds: ["got *"]
      lost: ["lost *"]
      done: ["done with *"]
servers:
  redis:
    system: redis
    failover: durable
    locks: ["lock:*"]
promises:
  honest_lock: true
  no_silent_gap: true
failure:
  invariant: honest-lock
  seed: "aimed:2x1.quiet324"
script: []
