# huangruiteng/loopx PR 3393. A release deletes the lease's file, so the next lease has
# generation 1 again, and an old release or completion matches it.
version: 2
about: A lease's generation starts again when its record is deleted
coordinator:
  generations: reset
workers: 3
tasks: 1
faults: [{name: delay, at: [commit, release], rate: 0.3}]
invariants:
  except: [token-order]
expect:
  breaks: [single-writer, no-stale-apply]
