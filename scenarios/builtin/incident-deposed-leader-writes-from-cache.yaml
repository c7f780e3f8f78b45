# hashicorp/vault PR 23013. The active node is cut off with a write pending. The link
# heals before it has heard that its lock lapsed, and the write goes through.
version: 2
about: A former leader's pending write lands when its partition heals
workers: 2
tasks: 1
resources: [secret/shared]
lease:
  ttl: 15s
  renew_every: 7500ms
client:
  on_commit_timeout: resend
target:
  checks: []
  idempotency_keys: true
work:
  duration: 500ms
network:
  timeout: 3s
faults: [{name: partition, at: [after-read], size: "uniform(15s, 30s)", rate: 0.3}]
expect:
  breaks: [no-lost-update, no-stale-apply, one-commit-per-version, token-order]
