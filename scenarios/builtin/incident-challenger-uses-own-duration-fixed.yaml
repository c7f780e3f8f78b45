# kubernetes/kubernetes PR 114872, as fixed. A candidate uses the duration that the holder
# has recorded.
version: 2
about: A Kubernetes candidate waits out the duration in the Lease
coordinator:
  system: kubernetes
workers: 2
tasks: 1
groups:
  - {workers: [B], ttl: 10s}
lease:
  leaseDuration: 30s
  renewDeadline: 25s
  retryPeriod: 2s
  ttl_from: holder
work:
  duration: uniform(5s, 30s)
faults: [{name: partition, at: [after-read], size: "uniform(5s, 20s)", rate: 0.3}]
invariants:
  also: [exclusive-work]
