# swarthy/redis-semaphore issue 175. A renewal that finds no key makes one and reports
# success. Its sender never hears that another worker came and went, and writes over that
# one's work.
version: 2
about: A renewal that takes a lapsed lock again, and hides the gap
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 2
lease:
  renew_every: 10s
  renewal: recreate
target:
  checks: []
faults: [{name: lease-expiry, at: [after-read]}]
expect:
  breaks: [no-lost-update, no-stale-apply, one-commit-per-version]
