# etcd-io/etcd issue 11456. A client in the queue for a lock watches only the entries
# before its own, so it does not notice that its own has gone with its lease.
version: 2
about: A waiter is told that it has the lock after its own lease has lapsed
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
  on_lapse_in_queue: work-on
  counts_from: request
target:
  checks: []
work:
  duration: uniform(1s, 25s)
faults: [{name: partition, at: [in-queue], size: "uniform(31s, 40s)", rate: 0.3, budget: 1}]
expect:
  breaks: [no-lost-update, no-stale-apply, one-commit-per-version, token-order]
