# A renewal times out, so the holder reads the lock. Its member is cut off from the
# others, and goes on saying that the lock is its own.
version: 2
about: A member that is cut off tells a holder that it still has the lock
coordinator:
  system: etcd
  members: 3
  reads: local
workers: 2
tasks: 1
lease:
  ttl: 30s
client:
  on_renewal_timeout: reread
  on_failed_renewal: stop
work:
  duration: uniform(10s, 60s)
faults: [{name: partition, at: [after-read], rate: 0.3}]
invariants:
  also: [exclusive-work]
expect:
  breaks: [exclusive-work]
