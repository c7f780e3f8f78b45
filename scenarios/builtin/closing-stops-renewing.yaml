# taskforcesh/bullmq issue 2258. A worker that is closing waits for its job, but stops
# renewing it, so another runs the job too.
version: 2
about: A closing worker stops renewing before its job has ended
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
  renewals: stop
faults: none
invariants:
  also: [exclusive-work]
expect:
  breaks: [exclusive-work]
