# The worker charges, and then marks the job done. If it crashes in between, another takes
# the job over and charges again, under another idempotency key.
version: 2
about: A job's effect has a new idempotency key for each attempt
workers: 2
tasks: 1
jobs: shared
resources: [jobs/1]
target:
  checks: [version, owner]
effects:
  send: before-commit
  keyed_by: attempt
faults: [crash, lease-expiry]
expect:
  breaks: [{name: at-most-once, where: outside}]
