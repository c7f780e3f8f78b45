# A failure of no-orphan-grant, found by simrun in ../released.yaml.
# worker-1's grant of lock:orders stands until 30.05s, and nobody has believed in it since 50ms; at most 5s is allowed.
#
#    0.050s  worker-1 takes the lock lock:orders for 30s.
#    0.050s  The reply to worker-1's SET lock:orders is lost, and the connection is reset.
#    5.050s  worker-1's grant of lock:orders stands until 30.05s, and nobody has believed in it since 50ms; at most 5s is allowed.
#
# Replay it:                 simrun replay v0.9.3-released-no-orphan-grant.yaml --allow-commands
# Try it on another design:  simrun replay v0.9.3-released-no-orphan-grant.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: released
about: No lock is left that nobody knows of, unless its process has ended with an error.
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
promises:
  max_orphan: 5s
failure:
  invariant: no-orphan-grant
  seed: "aimed:2x1.quiet324.4.6.0.0.5.27.0.37500000000.4.17.0.0.10.22.0.60000000000.4.23.0.0.1.56.0.37500000000"
script:
  - "lose the reply to worker-1's \"claim lock:orders\" to redis"
