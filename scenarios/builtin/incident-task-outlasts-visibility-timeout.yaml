# celery/celery issue 5935. Nothing extends the visibility timeout while a task runs, so a
# sweep hands a long task to a second worker.
version: 2
about: A long task is delivered again while it runs
workers: 2
tasks: 1
jobs: shared
resources: [jobs/1]
lease:
  ttl: 30s
  reap_every: 30s
target:
  placement: remote
  checks: []
work:
  duration: uniform(1s, 2m)
faults: none
invariants:
  except: [no-lost-update, no-stale-apply, one-commit-per-version, token-order]
expect:
  breaks: [at-most-once]
