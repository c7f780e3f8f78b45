# This clock neither jumps nor stops. That covers a suspend before the work; one inside it
# still needs a fence.
version: 2
about: A holder times its lease on a clock that counts a suspend
workers: 2
tasks: 1
lease:
  trust_clock: true
  margin: 1s
client:
  clock: boot
faults: [{name: clock-skew, who: workers, shapes: [suspend, jump-back], at: [after-read], rate: 0.3}]
invariants:
  also: [exclusive-work]
expect:
  sees: [stale-owner]
