# etcd-io/etcd issue 11456, as fixed. The client confirms its own entry after waiting.
# That only narrows the window: it holds here because the client also counts its lease
# from its request, and is never paused.
version: 2
about: A waiter whose lease has lapsed starts again
coordinator:
  system: etcd
workers: 2
tasks: 2
resources: [counter]
lease:
  ttl: 15s
  trust_clock: true
  margin: 2s
client:
  on_lapse_in_queue: claim-again
  counts_from: request
target:
  checks: []
work:
  duration: uniform(1s, 25s)
faults: [{name: partition, at: [in-queue], size: "uniform(31s, 40s)", rate: 0.3, budget: 1}]
