# The renewal is refused, and the holder writes nothing. That covers a pause before the slow
# call; a later one still needs a fence.
version: 2
about: A renewal that reports a lapsed lock
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 2
lease:
  renew_every: 10s
  renewal: checked
target:
  checks: []
faults: [{name: lease-expiry, at: [after-read]}]
expect:
  sees: [stale-owner]
