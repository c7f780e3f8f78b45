# A failure of never-printed, found by simrun in ../holding.yaml.
# worker-1 printed "lost orders".
#
#    0.900s  worker-1 takes the lock rueidislock:0:orders for 4.7s.
#    1.000s  worker-1 prints: got orders.
#   30.601s  worker-1's lock rueidislock:0:orders has expired.
#   30.801s  worker-2 takes the lock rueidislock:0:orders for 4.9s.
#   30.900s  worker-1 prints: lost orders.
#
# Replay it:                 simrun replay v1.0.69-holding-never-printed.yaml --allow-commands
# Try it on another design:  simrun replay v1.0.69-holding-never-printed.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: holding
about: With no fault, a holder that is far from Redis keeps its lock.
programs:
  - name: worker
    count: 2
    go: "."
    dir: ".."
    env:
      REDIS_ADDR: "${redis.addr}"
    never: ["lost *"]
servers:
  redis:
    system: redis
    real: true
    failover: durable
    locks: ["rueidislock:0:*"]
network:
  latency: 100ms
faults: []
failure:
  invariant: never-printed
  seed: "1"
script: []
