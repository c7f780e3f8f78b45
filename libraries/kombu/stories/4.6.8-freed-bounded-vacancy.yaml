# A failure of bounded-vacancy, found by simrun in ../freed.yaml.
# lock:orders had no holder from 30ms on, for over 1m after the last fault had ended; worker-1's grant stands and never expires.
#
#    0.030s  worker-1 takes the lock lock:orders.
#    0.040s  worker-1 gets SIGKILL just before its EXPIRE lock:orders.
#    0.040s  worker-1 is started again.
#   60.040s  lock:orders had no holder from 30ms on, for over 1m after the last fault had ended; worker-1's grant stands and never expires.
#
# Replay it:                 simrun replay 4.6.8-freed-bounded-vacancy.yaml --allow-commands
# Try it on another design:  simrun replay 4.6.8-freed-bounded-vacancy.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: freed
about: A lock that is wanted is never without a holder for twice its expiry.
programs:
  - name: worker
    count: 2
    command: [python3, worker.py]
    dir: ".."
    env:
      REDIS_URL: "${redis.url}"
      SETUPTOOLS_USE_DISTUTILS: stdlib
    says:
      holds: ["got *"]
      done: ["done with *"]
servers:
  redis:
    system: redis
    failover: durable
    locks: ["lock:*"]
promises:
  max_vacancy: 1m
failure:
  invariant: bounded-vacancy
  seed: "aimed:2x1.quiet324.6.1.0.12000000000.5.57.0.37500000000"
script:
  - "crash worker-1 before \"renewal lock:orders\" to redis and restart it"
