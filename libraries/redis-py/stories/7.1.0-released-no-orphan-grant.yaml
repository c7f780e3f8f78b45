# A failure of no-orphan-grant, found by simrun in ../released.yaml.
# worker-1's grant of lock:orders stands until 30.05s, and nobody has believed in it since 5.08s; at most 5s is allowed.
#
#    0.050s  worker-1 takes the lock lock:orders for 30s.
#    5.080s  worker-1's EVAL lock:orders is delayed in the network for 2s.
#    7.080s  worker-1 prints: will release again.
#    7.580s  worker-1 prints: Cannot release a lock that's not owned or is already unlocked.
#   12.080s  worker-1's grant of lock:orders stands until 30.05s, and nobody has believed in it since 5.08s; at most 5s is allowed.
#
# Replay it:                 simrun replay 7.1.0-released-no-orphan-grant.yaml --allow-commands
# Try it on another design:  simrun replay 7.1.0-released-no-orphan-grant.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: released
about: A lock is given up once its holder has finished and can reach Redis.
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
  max_orphan: 5s
failure:
  invariant: no-orphan-grant
  seed: "aimed:2x1.quiet324.4.7.0.0.5.111.0.37500000000.1.127.0.37500000000.5.130.0.37500000000.4.67.0.0.1.137.0.37500000000"
script:
  - "delay worker-1's \"release lock:orders\" to redis by 2s"
