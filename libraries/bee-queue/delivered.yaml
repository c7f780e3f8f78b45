version: 2
about: A job that has been saved is not lost. It has succeeded, or is still waiting or active.
servers:
  redis: {system: redis, real: true, failover: durable}
programs:
  - name: worker
    count: 2
    command: [node, worker.cjs]
    env: {REDIS_URL: "${redis.url}"}
duration: 2m
finally:
  - server: redis
    query: >-
      EVAL "return redis.call('HLEN', 'bq:orders:jobs') <= redis.call('SCARD', 'bq:orders:succeeded')
      + redis.call('LLEN', 'bq:orders:waiting') + redis.call('LLEN', 'bq:orders:active')" 0
    equals: 1
