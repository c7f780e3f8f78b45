# apache/iceberg PR 3717. A writer whose commit timed out looks for it, does not find it,
# and reports failure. The commit is still on its way.
version: 2
about: A commit lands after its writer has called it failed
contract: cas
workers: 2
tasks: 1
resources: [tables/events]
target:
  name: catalog
retry:
  attempts: 1
outcome: assume-failed
faults: [{name: delay, at: [commit], rate: 0.2}]
expect:
  breaks: [honest-outcome]
