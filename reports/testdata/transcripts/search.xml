<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fencesim" tests="2" failures="1" errors="0" time="0">
  <testsuite name="orders" tests="2" failures="1" errors="0" time="0">
    <properties>
      <property name="covered" value="4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1"></property>
      <property name="faults" value="struck: delay 12, lease-expiry 1,503"></property>
      <property name="checked" value="2 invariants: single-writer and no-stale-apply"></property>
      <property name="digest" value="00000000000000fe"></property>
    </properties>
    <testcase classname="orders" name="single-writer" time="0"></testcase>
    <testcase classname="orders" name="no-stale-apply" time="0">
      <failure type="no-stale-apply" message="A&#39;s write landed after its grant had been reclaimed.">  no-stale-apply is broken
  A&#39;s write landed after its grant had been reclaimed.
  Broken in 17 of 4,000 runs, first in run 3, and shrunk to this story.

     0.05s  A is granted orders/4412 with generation 3, on a 30s lease.
     0.15s  A reads orders/4412 at version 7.
     0.20s  A starts a call that takes 90s, and outlasts its lease.
    30.05s  A&#39;s lease lapses, and the coordinator reclaims orders/4412.
    30.10s  B is granted orders/4412 with generation 4, on a 30s lease.
    30.20s  B reads orders/4412 at version 7.
    34.35s  B has nothing to write, and finishes.
  ✗ 90.25s  A&#39;s write lands (generation 3, expecting version 7): orders/4412 is now at version 8.

  The steps that cause it
    - A&#39;s call takes 90s

  What would have stopped it
    ✓ repairs it: check the generation
      A&#39;s write is refused.
      A fresh search of 4,000 runs, and aimed ones, breaks neither this nor anything new.
    ~ only moves the race: lengthen the lease
      This story passes, but a fresh search breaks it another way (seed 9).
    - no effect: fence reads

  Replay it
    simrun replay orders.yaml --seed 42
    simrun replay failures/orders.yaml
</failure>
    </testcase>
  </testsuite>
</testsuites>
