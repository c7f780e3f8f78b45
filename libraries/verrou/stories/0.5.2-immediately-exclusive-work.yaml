# A failure of exclusive-work, found by simrun in ../immediately.yaml.
# worker-2 began guarded work on orders while worker-1 was still inside its own.
#
#    0.070s  The reply to worker-1's SET lock:orders is delayed in the network for 3s.
#   10.080s  worker-1 prints: working on orders.
#   10.271s  worker-2 takes the lock lock:orders for 10s.
#   10.281s  worker-2 prints: working on orders.
#
# Replay it:                 simrun replay 0.5.2-immediately-exclusive-work.yaml --allow-commands
# Try it on another design:  simrun replay 0.5.2-immediately-exclusive-work.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: immediately
about: After acquireImmediately, the lock lasts for its remaining time, if no process is frozen and no clock is wrong.
programs:
  - name: worker
    count: 2
    command: [node, worker.mjs]
    dir: ".."
    env:
      IMMEDIATELY: "yes"
      REDIS_URL: "${redis.url}"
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
  seed: "aimed:2x1.quiet324.1.2.0.12500000000"
script:
  - "delay the reply to worker-1's \"claim lock:orders\" to redis by 3s"
