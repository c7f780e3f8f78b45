# The heartbeat goes on until the job has ended.
version: 2
about: A closing worker renews until its job has ended
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
jobs: shared
resources: [jobs/1]
lease:
  renew_every: 15s
target:
  fence: own
work:
  duration: uniform(10s, 90s)
cancel:
  rate: 0.5
  renewals: continue
faults: none
invariants:
  also: [exclusive-work]
expect:
  sees: [cancelled]
