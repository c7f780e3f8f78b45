# A failure of no-silent-gap, found by simrun in ../honest.yaml.
# worker-2's grant of mutex:orders ended at 30.47s, and it had still not been told 10s later.
#
#   20.471s  worker-2 takes the lock mutex:orders for 10s.
#   20.481s  worker-2 prints: got orders.
#   28.481s  worker-2 is frozen for 1.99s, just before its EVAL mutex:orders.
#   30.472s  worker-2's lock mutex:orders has expired.
#   30.481s  worker-2 takes the lock mutex:orders for 10s.
#   40.471s  worker-2's grant of mutex:orders ended at 30.47s, and it had still not been told 10s later.
#
# Replay it:                 simrun replay 5.3.0-honest-no-silent-gap.yaml --allow-commands
# Try it on another design:  simrun replay 5.3.0-honest-no-silent-gap.yaml --allow-commands --scenario DESIGN.yaml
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
    locks: ["mutex:*"]
promises:
  honest_lock: true
  no_silent_gap: true
failure:
  invariant: no-silent-gap
  seed: "14887079200376242419"
script:
  - "pause worker-2 before \"renewal mutex:orders\" to redis until its lease lapses"
