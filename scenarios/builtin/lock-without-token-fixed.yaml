# Each read raises a counter in the row, and a write must bring the latest. The lock gives
# nothing to it.
version: 2
about: A Redis lock in front of a store with a fence of its own
coordinator:
  system: redis
  failover: durable
target:
  system: postgres
  fence: own
faults: [lease-expiry, delay]
expect:
  sees: [stale-write-refused]
