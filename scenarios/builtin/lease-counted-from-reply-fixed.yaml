# The lease began no earlier than the request, so the holder stops in time.
version: 2
about: A holder counts its lease from its request
workers: 2
tasks: 1
lease:
  renew_every: 20s
  trust_clock: true
  margin: 1s
client:
  counts_from: request
work:
  duration: uniform(20s, 60s)
faults: [{name: delay, at: [renewal], size: "uniform(5s, 20s)", rate: 0.3}]
invariants:
  also: [exclusive-work]
expect:
  sees: [stale-owner]
