# A failure of no-silent-gap, found by simrun in ../honest.yaml.
# worker-1's grant of mutex:orders ended at 10.07s, and it had still not been told 10s later.
#
#    0.070s  worker-1 takes the lock mutex:orders for 10s.
#    0.070s  The reply to worker-1's SET mutex:orders is delayed in the network for 2s.
#    2.080s  worker-1 prints: got orders.
#   10.071s  worker-1's lock mutex:orders has expired.
#   10.110s  worker-1 takes the lock mutex:orders for 10s.
#   10.261s  worker-2 prints: still waiting.
#   20.070s  worker-1's grant of mutex:orders ended at 10.07s, and it had still not been told 10s later.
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
  seed: "aimed:2x1.quiet324.5.24.0.12500000000.1.55.0.12500000000.4.28.0.0"
script:
  - "delay the reply to worker-1's \"claim mutex:orders\" to redis by 2s"
