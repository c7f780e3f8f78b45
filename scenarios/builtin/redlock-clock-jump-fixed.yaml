# No setting of Redlock keeps a second holder out, so single-writer is left unchecked. The
# target's own fence refuses the write of whichever holder read first.
version: 2
about: Redlock in front of a store with a fence of its own
coordinator:
  system: redis
  nodes: 3
workers: 2
tasks: 1
target:
  checks: []
  fence: own
faults: [{name: clock-skew, who: coordinator, shapes: [jump-ahead], rate: 0.2}]
invariants:
  except: [single-writer]
expect:
  sees: [two-believers, stale-write-refused]
