# celery/celery issue 5935 has no fix. Its workaround is a timeout above the longest task,
# which holds until a worker stalls.
version: 2
about: A visibility timeout that is longer than any task
workers: 2
tasks: 1
jobs: shared
resources: [jobs/1]
lease:
  ttl: 130s
  reap_every: 30s
target:
  placement: remote
  checks: []
work:
  duration: uniform(1s, 2m)
faults: none
invariants:
  except: [no-lost-update, no-stale-apply, one-commit-per-version, token-order]
