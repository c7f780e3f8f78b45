# huangruiteng/loopx PR 3393, as fixed. A release leaves an inactive record, so no
# generation comes twice.
version: 2
about: A released lease keeps its generation
coordinator:
  generations: kept
workers: 3
tasks: 1
faults: [{name: delay, at: [commit, release], rate: 0.3}]
invariants:
  except: [token-order]
expect:
  sees: [stale-write-refused]
