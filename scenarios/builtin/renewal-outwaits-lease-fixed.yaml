# The holder also stops at the deadline of the last renewal that succeeded.
version: 2
about: A holder stops at its own deadline, answer or none
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
lease:
  ttl: 5s
  renew_every: 2500ms
  trust_clock: true
  margin: 500ms
client:
  on_renewal_timeout: give-up
  on_failed_renewal: stop
target:
  fence: own
work:
  duration: uniform(1s, 15s)
faults: [{name: partition, at: [after-read], rate: 0.3}]
invariants:
  also: [exclusive-work]
expect:
  sees: [stale-owner]
