# kubernetes/kubernetes PR 114872. A is set to 30s and B to 10s. B judges A's lease by its
# own setting, and takes over while A still leads.
version: 2
about: A Kubernetes candidate waits out its own lease duration, and not the holder's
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
  ttl_from: claimant
work:
  duration: uniform(5s, 30s)
faults: [{name: partition, at: [after-read], size: "uniform(5s, 20s)", rate: 0.3}]
invariants:
  also: [exclusive-work]
expect:
  breaks: [exclusive-work]
