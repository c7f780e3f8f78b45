# apache/iceberg PR 3717, as fixed. Not seeing the commit proves nothing, so the outcome
# is unknown.
version: 2
about: A commit that cannot be found has an unknown outcome
contract: cas
workers: 2
tasks: 1
resources: [tables/events]
target:
  name: catalog
retry:
  attempts: 1
outcome: verified
faults: [{name: delay, at: [commit], rate: 0.2}]
expect:
  sees: [unknown]
