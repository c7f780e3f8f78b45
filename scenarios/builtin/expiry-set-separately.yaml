# celery/kombu issue 1190. The worker crashes after SETNX and before EXPIRE, so the key is
# never freed.
version: 2
about: A crash between a claim and its expiry leaves the lock for good
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
lease:
  set_ttl: after-claim
target:
  fence: own
faults: [crash]
expect:
  breaks: [progress]
