# timgit/pg-boss issue 925. The completion matches on the job's id and state. One that is
# held past the job's expiry lands on the next attempt.
version: 2
about: A job's completion checks its state, and not whose attempt it is
workers: 2
tasks: 1
jobs: shared
resources: [jobs/1]
coordinator:
  system: postgres
target:
  system: postgres
  checks: [version]
faults: [lease-expiry, delay]
expect:
  breaks: [no-stale-apply]
