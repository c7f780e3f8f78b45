# Change what differs in your system. As it stands this is the safe design, and
# every key but version may be left out. Your editor can list the other keys.
version: 2
about: Workers take a lease on a record, make a slow call, and write the result.

workers: 3
tasks: 4                    # for each worker
resources:
  - name: orders/4412
    aliases: [Orders/4412]  # other spellings that reach the same record

contract: lease             # or lock, cas, transaction, queue, partition, merge
lease:
  ttl: 30s
  # renew_every: 10s        # a heartbeat; without it the lease is fixed
  # reap_every: 5s          # a sweep; without it a lease is reclaimed at its deadline

coordinator:                # what grants the lease
  failover: durable         # lossy: its replacement forgets the latest grants
  keys: canonical           # as-given: each alias is locked on its own

target:                     # where the write lands
  placement: colocated      # remote: it cannot see the coordinator's state
  # What it verifies in the same step as the write. A remote target can check
  # version and highest-token. Try [version] alone, to see a zombie write.
  checks: [version, generation]

work:
  duration: lognormal(4s, 1)  # median, sigma. Or 4s, uniform(1s, 5s), file(times.csv)
  skip_write: 0.3           # the chance that a task finds nothing to write

network:
  latency: uniform(1ms, 200ms)
  timeout: 5s

retry:
  attempts: 3
  backoff: 1s

faults: all                 # or a list, such as [lease-expiry, delay]

expect:
  breaks: []                # invariants known to break; "simrun gate" needs the rest to hold
