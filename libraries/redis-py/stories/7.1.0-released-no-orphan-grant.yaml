# A failure of no-orphan-grant, found by simrun in ../released.yaml.
# worker-1's grant of lock:orders stands until 30.05s, and nobody has believed in it since 5.08s; at most 5s is allowed.
#
#    0.050s  worker-1 takes the lock lock:orders for 30s.
#    5.090s  The reply to worker-1's EVAL lock:orders is lost, and the connection is reset.
#    5.100s  worker-1 prints: will release again.
#    5.600s  worker-1 prints: Cannot release a lock that's not owned or is already unlocked.
#   10.090s  worker-1's grant of lock:orders stands until 30.05s, and nobody has believed in it since 5.08s; at most 5s is allowed.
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
  seed: "aimed:2x1.quiet324.4.7.0.0"
script:
  - "lose the reply to worker-1's \"release lock:orders\" to redis"
