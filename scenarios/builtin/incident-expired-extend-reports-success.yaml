# go-redsync/redsync PR 61. Every node refuses the extension of an expired lock, and the
# client takes that for success.
version: 2
about: A holder of Redlock works on after every node has refused its extension
coordinator:
  system: redis
  nodes: 3
workers: 2
tasks: 1
lease:
  renew_every: 10s
  trust_clock: false
client:
  on_failed_renewal: work-on
target:
  checks: []
faults: [{name: lease-expiry, at: [after-read]}]
expect:
  breaks: [no-lost-update, no-stale-apply, one-commit-per-version]
