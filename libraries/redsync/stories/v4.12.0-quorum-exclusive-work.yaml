# A failure of exclusive-work, found by simrun in ../quorum.yaml.
# worker-2 began guarded work on orders while worker-1 was still inside its own.
#
#    4.100s  redis2 fails over and is away for 1s, just before worker-1's EVAL lock:orders.
#    5.033s  worker-1 prints: working on orders.
#    6.071s  worker-2 takes the lock lock:orders on 2 of 3 servers for 8s.
#    6.121s  worker-2 prints: working on orders.
#
# Replay it:                 simrun replay v4.12.0-quorum-exclusive-work.yaml --allow-commands
# Try it on another design:  simrun replay v4.12.0-quorum-exclusive-work.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: quorum
about: The same as one-try.yaml, on three servers.
programs:
  - name: worker
    count: 2
    go: "."
    dir: ".."
    env:
      REDIS_ADDRS: "${redis1.addr} ${redis2.addr} ${redis3.addr}"
      TRIES: "1"
    guarded:
      begins: ["working on *"]
      ends: ["done with *"]
servers:
  redis1:
    system: redis
    failover: durable
    locks: ["lock:*"]
  redis2:
    system: redis
    failover: durable
    locks: ["lock:*"]
  redis3:
    system: redis
    failover: durable
    locks: ["lock:*"]
faults: [delay, response-loss, partition, crash, failover]
failure:
  invariant: exclusive-work
  seed: "aimed:2x1.quiet324.8.31.0.10000000000"
script:
  - "with worker-1 before \"renewal lock:orders\" to redis2, that service fails over and is away for 1s"
