# Each renewal gives a whole lease from its arrival.
version: 2
about: Renewals that count from now keep up
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
lease:
  ttl: 1s
  renew_every: 500ms
  renew_from: now
client:
  renews: after-reply
target:
  fence: own
work:
  duration: uniform(3s, 8s)
network:
  latency: uniform(25ms, 35ms)
faults: none
invariants:
  also: [exclusive-work]
