# A failure of bounded-overlap, found by simrun in ../overlap.yaml.
# worker-1, since 100ms, and worker-2, since 18.46s, both believed that they held lock:orders, for over 1s in which both were running.
#
#    0.090s  worker-1 takes the lock lock:orders for 10s.
#    0.100s  worker-1 prints: got orders.
#    8.140s  worker-1 is frozen for 9.99s, before it sees the reply to its EVAL lock:orders.
#   18.131s  worker-1's lock lock:orders has expired.
#   18.451s  worker-2 takes the lock lock:orders for 10s.
#   18.461s  worker-2 prints: got orders.
#   19.461s  worker-1, since 100ms, and worker-2, since 18.46s, both believed that they held lock:orders, for over 1s in which both were running.
#
# Replay it:                 simrun replay 0.8.5-overlap-bounded-overlap.yaml --allow-commands
# Try it on another design:  simrun replay 0.8.5-overlap-bounded-overlap.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: overlap
about: A holder's signal is aborted when it no longer holds the lock.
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
  max_overlap: 1s
failure:
  invariant: bounded-overlap
  seed: "aimed:2x1.quiet324.6.3.0.4000000000.45.24.0.200000000"
script:
  - "pause worker-1 awaiting the reply to its \"renewal lock:orders\" to redis until its lease lapses"
