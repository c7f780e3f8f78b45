# The reply to a renewal is late, and the holder counts a whole lease from it, as etcd's
# client does. So it stops after the next holder has begun.
version: 2
about: A holder counts its lease from a late reply
workers: 2
tasks: 1
lease:
  renew_every: 20s
  trust_clock: true
  margin: 1s
client:
  counts_from: reply
work:
  duration: uniform(20s, 60s)
faults: [{name: delay, at: [renewal], size: "uniform(5s, 20s)", rate: 0.3}]
invariants:
  also: [exclusive-work]
expect:
  breaks: [exclusive-work]
