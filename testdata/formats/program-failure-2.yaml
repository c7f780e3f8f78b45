# A failure of no-stale-apply, found by simrun in ../../examples/programs/zombie.yaml.
# worker-1's write landed on orders:7 after worker-2 had been there under a newer grant.
#
#    0.110s  worker-1 takes the lock lock:orders:7 for 30s.
#    0.130s  worker-1 reads orders:7 (HGET).
#    0.372s  worker-1 prints: the new price is 101.
#    0.372s  worker-1 is frozen for 30.74s, just before its HSET orders:7.
#   30.001s  worker-2 prints: failed: redislock: not obtained.
#   30.001s  worker-2 prints: context deadline exceeded.
#   30.111s  worker-1's lock lock:orders:7 has expired.
#   31.075s  worker-2 takes the lock lock:orders:7 for 30s.
#   31.095s  worker-2 reads orders:7 (HGET).
#   31.120s  worker-1's HSET orders:7 lands, 1.009s after its lock lock:orders:7 expired.
#
# Replay it:                 simrun replay program-failure-2.yaml --allow-commands
# Try it on another design:  simrun replay program-failure-2.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: zombie
about: A worker that trusts its lock
programs:
  - name: worker
    count: 2
    go: "./worker"
    dir: "../../examples/programs"
    env:
      REDIS_ADDR: "${redis.addr}"
servers:
  redis:
    system: redis
    failover: durable
    locks: ["lock:orders:*"]
    records: ["orders:*"]
    setup: "../../examples/programs/orders.redis"
failure:
  invariant: no-stale-apply
  seed: "800142612393698262"
script:
  - "pause worker-1 before \"write orders:7\" to redis until its lease lapses and 1s more"
