# hashicorp/vault PR 23013, as fixed. The store refuses a write unless its sender still
# holds the lock.
version: 2
about: The store checks the lock with each write of a leader
workers: 2
tasks: 1
resources: [secret/shared]
lease:
  ttl: 15s
  renew_every: 7500ms
client:
  on_commit_timeout: resend
target:
  checks: [generation]
  idempotency_keys: true
work:
  duration: 500ms
network:
  timeout: 3s
faults: [{name: partition, at: [after-read], size: "uniform(15s, 30s)", rate: 0.3}]
expect:
  sees: [stale-write-refused]
