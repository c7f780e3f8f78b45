# The completion names its attempt too. It still lands after the lease has lapsed, if
# nobody else has taken the job.
version: 2
about: A job's completion checks whose attempt it is
workers: 2
tasks: 1
jobs: shared
resources: [jobs/1]
coordinator:
  system: postgres
target:
  system: postgres
  checks: [version, owner]
faults: [lease-expiry, delay]
expect:
  sees: [stale-write-refused]
