# One command sets both the key and its expiry.
version: 2
about: A claim sets its own expiry
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
lease:
  set_ttl: with-claim
target:
  fence: own
faults: [crash]
expect:
  sees: [lease-reclaimed]
