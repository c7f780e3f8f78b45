# A failure of honest-lock, found by simrun in ../honest.yaml.
# worker-1 was told that it holds lock:orders, and had not been granted it.
#
#    0.030s  worker-1 takes the lock lock:orders for 30s.
#    5.050s  The reply to worker-1's SET is delayed in the network for 30s.
#   30.031s  worker-1's lock lock:orders has expired.
#   30.631s  worker-2 takes the lock lock:orders for 30s.
#   30.641s  worker-2 prints: got orders.
#   35.060s  worker-1 prints: got orders.
#   35.060s  worker-1 was told that it holds lock:orders, and had not been granted it.
#
# Replay it:                 simrun replay 4.4.2-honest-honest-lock.yaml --allow-commands
# Try it on another design:  simrun replay 4.4.2-honest-honest-lock.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: honest
about: A worker is told that it holds the lock only if it has been granted it.
programs:
  - name: worker
    count: 2
    command: [python3, worker.py]
    dir: ".."
    env:
      REDIS_URL: "${redis.url}"
    says:
      holds: ["got *"]
      done: ["done with *"]
servers:
  redis:
    system: redis
    failover: durable
    locks: ["lock:*"]
promises:
  honest_lock: true
failure:
  invariant: honest-lock
  seed: "aimed:2x1.quiet324.1.13.0.37500000000"
script:
  - "delay the reply to worker-1's \"SET\" to redis by 30s"
