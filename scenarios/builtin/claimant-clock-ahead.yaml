# The holder stores a deadline from its own clock. B's is 20s ahead, so B takes over a
# lease that has time left.
version: 2
about: A claimant judges a lease by a wall clock that is ahead
coordinator:
  system: postgres
workers: 2
tasks: 1
groups:
  - {workers: [B], clock_offset: 20s}
lease:
  judged_by: claimant
work:
  duration: uniform(5s, 20s)
faults: none
invariants:
  also: [exclusive-work]
expect:
  breaks: [exclusive-work]
