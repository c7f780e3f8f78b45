# go-redsync/redsync PR 71. An extension counts its majority, and not the time that the
# answers took, which can be more than the lease.
version: 2
about: An extension of Redlock succeeds after its keys have expired
coordinator:
  system: redis
  nodes: 3
workers: 2
tasks: 1
lease:
  ttl: 8s
  renew_every: 3s
  trust_clock: false
client:
  counts_from: reply
target:
  fence: own
work:
  duration: uniform(10s, 20s)
network:
  timeout: 20s
faults: [{name: delay, at: [renewal], size: "uniform(5s, 15s)", rate: 0.2}]
expect:
  breaks: [single-writer]
