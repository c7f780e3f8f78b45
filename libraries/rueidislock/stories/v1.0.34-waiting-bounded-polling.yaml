# A failure of bounded-polling, found by simrun in ../waiting.yaml.
# worker-2 held no lock, and sent 11 requests in 100ms; at most 10 a second are allowed.
#
#    0.070s  worker-1 takes the lock rueidislock:0:orders for 4.99s.
#    0.080s  worker-1 prints: got orders.
#    0.141s  worker-2 held no lock, and sent 11 requests in 100ms; at most 10 a second are allowed.
#
# Replay it:                 simrun replay v1.0.34-waiting-bounded-polling.yaml --allow-commands
# Try it on another design:  simrun replay v1.0.34-waiting-bounded-polling.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: waiting
about: A waiter sleeps until the lock changes.
programs:
  - name: worker
    count: 2
    go: "."
    dir: ".."
    env:
      REDIS_ADDR: "${redis.addr}"
servers:
  redis:
    system: redis
    real: true
    failover: durable
    locks: ["rueidislock:0:*"]
promises:
  max_waiter_requests: 10
failure:
  invariant: bounded-polling
  seed: "aimed:2x1.quiet324"
script: []
