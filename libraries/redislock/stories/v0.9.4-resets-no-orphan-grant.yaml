# A failure of no-orphan-grant, found by simrun in ../resets.yaml.
# worker-2's grant of lock:orders stands until 30.32s, and nobody has believed in it since 71.01ms; at most 5s is allowed.
#
#    0.071s  worker-2 takes the lock lock:orders for 30s.
#    0.071s  The reply to worker-2's EVAL lock:orders is lost, and the connection is reset.
#    5.315s  worker-2's grant of lock:orders stands until 30.32s, and nobody has believed in it since 71.01ms; at most 5s is allowed.
#
# Replay it:                 simrun replay v0.9.4-resets-no-orphan-grant.yaml --allow-commands
# Try it on another design:  simrun replay v0.9.4-resets-no-orphan-grant.yaml --allow-commands --scenario DESIGN.yaml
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
  seed: "14734871792994603653"
script:
  - hold worker-1 at-start for 2ms
  - "lose the reply to worker-2's \"claim lock:orders\" to redis (time 2)"
  - "lose the reply to worker-2's \"claim lock:orders\" to redis (time 3)"
  - "lose the reply to worker-2's \"claim lock:orders\" to redis (time 4)"
  - "lose the reply to worker-2's \"claim lock:orders\" to redis (time 5)"
