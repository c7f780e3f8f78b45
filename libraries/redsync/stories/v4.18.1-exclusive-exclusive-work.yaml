# A failure of exclusive-work, found by simrun in ../exclusive.yaml.
# worker-1 began guarded work on orders while worker-2 was still inside its own.
#
#    0.101s  worker-2's EVAL lock:orders is delayed in the network for 10s.
#    8.173s  worker-2 takes the lock lock:orders for 8s.
#    8.183s  worker-2 prints: working on orders.
#   10.111s  worker-2's lock lock:orders is gone, since a late request of its own deleted it.
#   10.209s  worker-1 takes the lock lock:orders for 8s.
#   10.219s  worker-1 prints: working on orders.
#
# Replay it:                 simrun replay v4.18.1-exclusive-exclusive-work.yaml --allow-commands
# Try it on another design:  simrun replay v4.18.1-exclusive-exclusive-work.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: exclusive
about: Nobody else gets the lock before Until, if no process is frozen and no clock is wrong.
programs:
  - name: worker
    count: 2
    go: "."
    dir: ".."
    env:
      REDIS_ADDRS: "${redis.addr}"
    guarded:
      begins: ["working on *"]
      ends: ["done with *"]
servers:
  redis:
    system: redis
    failover: durable
    locks: ["lock:*"]
faults: [delay, response-loss, partition, crash, failover]
failure:
  invariant: exclusive-work
  seed: "aimed:2x1.quiet324.1.4.0.10000000000"
script:
  - "delay worker-2's \"release lock:orders\" to redis by 10s"
