# A failure of no-silent-gap, found by simrun in ../honest.yaml.
# worker-1's grant of mutex:orders ended at 10.07s, and it had still not been told 25s later.
#
#    0.070s  worker-1 takes the lock mutex:orders for 10s.
#    0.080s  worker-1 is frozen for 24.99s, before it sees the reply to its SET mutex:orders.
#   10.071s  worker-1's lock mutex:orders has expired.
#   10.271s  worker-2 takes the lock mutex:orders for 10s.
#   25.070s  worker-1 prints: got orders.
#   30.281s  worker-2 prints: done with orders.
#   30.311s  worker-2 releases mutex:orders.
#   33.080s  worker-1 takes the lock mutex:orders for 10s.
#   35.070s  worker-1's grant of mutex:orders ended at 10.07s, and it had still not been told 25s later.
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
  seed: "aimed:2x1.quiet324.6.0.0.12500000000"
script:
  - "pause worker-1 awaiting the reply to its \"claim mutex:orders\" to redis until its lease lapses and 15s more"
