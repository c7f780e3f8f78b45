# A failure of no-needless-loss, found by simrun in ../holding.yaml.
# worker-1's grant of rueidislock:0:orders expired while it relied on it, and nothing had kept it from renewing.
#
#    0.090s  worker-1 takes the lock rueidislock:0:orders for 4.97s.
#    0.100s  worker-1 prints: got orders.
#    2.600s  Every message between worker-1 and redis takes 50ms longer, from its EVAL rueidislock:0:orders on.
#   52.560s  worker-1's grant of rueidislock:0:orders expired while it relied on it, and nothing had kept it from renewing.
#
# Replay it:                 simrun replay v1.0.69-holding-no-needless-loss.yaml --allow-commands
# Try it on another design:  simrun replay v1.0.69-holding-no-needless-loss.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: holding
about: A holder keeps its lock unless a fault is in the way.
programs:
  - name: worker
    count: 2
    go: "."
    dir: ".."
    env:
      REDIS_ADDR: "${redis.addr}"
    says:
      holds: ["got *"]
      lost: ["lost *"]
      done: ["done with *"]
servers:
  redis:
    system: redis
    real: true
    failover: durable
    locks: ["rueidislock:0:*"]
promises:
  no_needless_loss: true
failure:
  invariant: no-needless-loss
  seed: "aimed:2x1.quiet324.1.130.0.6237500000.45.60.0.99800000"
script:
  - "slow worker-1's link before \"renewal rueidislock:0:orders\" to redis by 50ms"
