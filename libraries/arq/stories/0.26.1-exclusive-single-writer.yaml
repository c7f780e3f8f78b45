# A failure of single-writer, found by simrun in ../exclusive.yaml.
# worker-1 deleted arq:in-progress:order-7 while worker-2's grant had time left, so another could take it.
#
#    0.721s  worker-1 is cut off from redis for 40s, from just before its WATCH arq:in-progress:order-7.
#   30.794s  worker-2 takes the lock arq:in-progress:order-7 for 30s.
#   30.864s  worker-2 prints: working on order-7.
#   40.721s  worker-2's lock arq:in-progress:order-7 is gone, since worker-1 deleted it.
#
# Replay it:                 simrun replay 0.26.1-exclusive-single-writer.yaml --allow-commands
# Try it on another design:  simrun replay 0.26.1-exclusive-single-writer.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: exclusive
about: A job runs in one worker at a time, if no process is frozen and no clock is wrong.
programs:
  - name: worker
    count: 2
    command: [python3, worker.py]
    dir: ".."
    env:
      REDIS_URL: "${redis.url}"
    guarded:
      begins: ["working on *"]
      ends: ["done with *"]
servers:
  redis:
    system: redis
    real: true
    failover: durable
    locks: ["arq:in-progress:*"]
faults: [delay, response-loss, partition, crash, failover]
failure:
  invariant: single-writer
  seed: "aimed:2x1.quiet324.10.41.0.37500000000"
script:
  - "cut worker-1 off from that service before \"WATCH arq:in-progress:order-7\" to redis for 40s (time 2)"
