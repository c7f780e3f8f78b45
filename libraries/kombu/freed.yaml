version: 2
about: A lock that is wanted is never without a holder for twice its expiry.
servers:
  redis: {system: redis, failover: durable, locks: ["lock:*"]}
programs:
  - name: worker
    count: 2
    command: [python3, worker.py]
    env:
      REDIS_URL: ${redis.url}
      SETUPTOOLS_USE_DISTUTILS: stdlib # or the old redis-py imports setuptools, which cannot be loaded ahead of the runs
    says: {holds: "got *", done: "done with *"}
promises: {max_vacancy: 1m}
