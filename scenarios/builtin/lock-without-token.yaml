# A Redis lock has no token to give the store. The version check lets a paused holder's
# write in after the next holder has read.
version: 2
about: A Redis lock in front of a store that checks only the version
coordinator:
  system: redis
  failover: durable
target:
  system: postgres
  fence: grant
faults: [lease-expiry, delay]
expect:
  breaks: [no-stale-apply]
