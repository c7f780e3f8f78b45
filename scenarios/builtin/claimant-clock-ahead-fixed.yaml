# The database sets the deadline and compares it, so the workers' wall clocks play no
# part.
version: 2
about: One clock judges every lease
coordinator:
  system: postgres
workers: 2
tasks: 1
lease:
  judged_by: coordinator
work:
  duration: uniform(5s, 20s)
faults: none
invariants:
  also: [exclusive-work]
