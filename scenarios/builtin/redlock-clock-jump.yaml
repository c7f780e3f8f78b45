# One node's clock jumps ahead, so its key expires early and a second client has a majority.
# The store checks nothing, so one of their writes is lost.
version: 2
about: The clock of a node of Redlock jumps
coordinator:
  system: redis
  nodes: 3
workers: 2
tasks: 1
target:
  checks: []
  fence: grant
faults: [{name: clock-skew, who: coordinator, shapes: [jump-ahead], rate: 0.2}]
invariants:
  except: [single-writer]
expect:
  breaks: [no-lost-update, no-stale-apply, one-commit-per-version]
