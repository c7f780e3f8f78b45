# redis/rueidis issue 924. Each renewal adds one period to the last deadline, but the next
# period starts at its reply. So the lease falls a round trip behind each time.
version: 2
about: Renewals that add to the deadline fall behind the clock
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
lease:
  ttl: 1s
  renew_every: 500ms
  renew_from: deadline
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
expect:
  breaks: [exclusive-work]
