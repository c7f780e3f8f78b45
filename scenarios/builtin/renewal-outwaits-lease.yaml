# As in rueidislock v1.0.80, a holder that is cut off stops only when its renewal times
# out, which is after its key has expired.
version: 2
about: A holder waits for a renewal's answer past its own deadline
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
lease:
  ttl: 5s
  renew_every: 2500ms
  trust_clock: false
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
  breaks: [exclusive-work]
