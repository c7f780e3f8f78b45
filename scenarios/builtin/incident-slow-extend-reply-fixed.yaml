# go-redsync/redsync PR 71, as fixed. An extension needs a majority, and some of the lease
# left once its own time is taken off.
version: 2
about: An extension of Redlock allows for the time that it took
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
  counts_from: request
target:
  fence: own
work:
  duration: uniform(10s, 20s)
network:
  timeout: 20s
faults: [{name: delay, at: [renewal], size: "uniform(5s, 15s)", rate: 0.2}]
