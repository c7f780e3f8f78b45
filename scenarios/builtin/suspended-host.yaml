# A monotonic clock stops while its host is suspended. The holder wakes, finds most of its
# lease left, and starts to work beside the next holder.
version: 2
about: A holder times its lease on a clock that stops in a suspend
workers: 2
tasks: 1
lease:
  trust_clock: true
  margin: 1s
client:
  clock: monotonic
faults: [{name: clock-skew, who: workers, shapes: [suspend, jump-back], at: [after-read], rate: 0.3}]
invariants:
  also: [exclusive-work]
expect:
  breaks: [exclusive-work]
