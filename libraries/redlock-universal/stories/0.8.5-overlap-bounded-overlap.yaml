# A failure of bounded-overlap, found by simrun in ../overlap.yaml.
# worker-1 and worker-2 both believed that they held lock:orders, for over 1s in which both were running.
#
#    0.090s  worker-1 takes the lock lock:orders for 10s.
#    0.100s  worker-1 prints: got orders.
#    8.120s  worker-1's EVAL lock:orders is delayed in the network for 5s.
#   10.091s  worker-1's lock lock:orders has expired.
#   10.291s  worker-2 takes the lock lock:orders for 10s.
#   10.301s  worker-2 prints: got orders.
#   11.301s  worker-1 and worker-2 both believed that they held lock:orders, for over 1s in which both were running.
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
  seed: "aimed:2x1.quiet324.1.18.0.12500000000"
script:
  - "delay worker-1's \"renewal lock:orders\" to redis by 5s"
