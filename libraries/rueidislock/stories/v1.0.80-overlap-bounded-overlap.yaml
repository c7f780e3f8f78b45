# A failure of bounded-overlap, found by simrun in ../overlap.yaml.
# worker-1, since 100ms, and worker-2, since 5.091s, both believed that they held rueidislock:0:orders, for over 1s in which both were running.
#
#    0.090s  worker-1 takes the lock rueidislock:0:orders for 4.97s.
#    0.100s  worker-1 prints: got orders.
#    2.600s  worker-1 is cut off from redis for 5s, from just before its EVAL rueidislock:0:orders.
#    5.061s  worker-1's lock rueidislock:0:orders has expired.
#    5.081s  worker-2 takes the lock rueidislock:0:orders for 4.99s.
#    5.091s  worker-2 prints: got orders.
#    6.091s  worker-1, since 100ms, and worker-2, since 5.091s, both believed that they held rueidislock:0:orders, for over 1s in which both were running.
#
# Replay it:                 simrun replay v1.0.80-overlap-bounded-overlap.yaml --allow-commands
# Try it on another design:  simrun replay v1.0.80-overlap-bounded-overlap.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: overlap
about: A holder's context ends as soon as it no longer holds the lock.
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
  honest_lock: true
  max_overlap: 1s
failure:
  invariant: bounded-overlap
  seed: "aimed:2x1.quiet324.5.194.1.6237500000.1.159.0.6237500000.5.276.1.6237500000.10.76.0.11980000000"
script:
  - "cut worker-1 off from that service before \"renewal rueidislock:0:orders\" to redis for 5s"
