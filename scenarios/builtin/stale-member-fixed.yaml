# The member cannot answer without a majority, so the read times out too, and the holder
# stops in time.
version: 2
about: A holder's read of its lock needs a majority
coordinator:
  system: etcd
  members: 3
  reads: linearizable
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
  sees: [stale-owner]
