# A failure of no-orphan-grant, found by simrun in ../resets.yaml.
# worker-1's grant of lock:orders stands until 30.05s, and nobody has believed in it since 50ms; at most 5s is allowed.
#
#    0.050s  worker-1 takes the lock lock:orders for 30s.
#    0.050s  The reply to worker-1's SET lock:orders is lost, and the connection is reset.
#    5.050s  worker-1's grant of lock:orders stands until 30.05s, and nobody has believed in it since 50ms; at most 5s is allowed.
#
# Replay it:                 simrun replay v0.9.3-resets-no-orphan-grant.yaml --allow-commands
# Try it on another design:  simrun replay v0.9.3-resets-no-orphan-grant.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: resets
about: Replies are lost with their connections. No lock is left that nobody knows of.
programs:
  - name: worker
    count: 2
    go: "."
    dir: ".."
    env:
      REDIS_ADDR: "${redis.addr}"
    says:
      holds: ["got *"]
      renewed: ["renewed *"]
      lost: ["lost *"]
      done: ["done with *"]
servers:
  redis:
    system: redis
    failover: durable
    locks: ["lock:*"]
faults: [response-loss]
promises:
  honest_lock: true
  no_silent_gap: true
  max_orphan: 5s
failure:
  invariant: no-orphan-grant
  seed: "800142612393698262"
script:
  - "lose the reply to worker-1's \"claim lock:orders\" to redis"
