# Whoever takes the job over sends the same key, so the receiver acts once.
version: 2
about: A job's effect has one idempotency key for all its attempts
workers: 2
tasks: 1
jobs: shared
resources: [jobs/1]
target:
  checks: [version, owner]
effects:
  send: before-commit
  keyed_by: job
faults: [crash, lease-expiry]
expect:
  sees: [lease-reclaimed, skipped]
