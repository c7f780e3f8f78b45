<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fencesim" tests="6" failures="2" errors="2" time="0">
  <testsuite name="held" tests="1" failures="0" errors="0" time="0">
    <properties>
      <property name="covered" value="4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1"></property>
      <property name="faults" value="struck: delay 12, lease-expiry 1,503"></property>
      <property name="checked" value="2 invariants: single-writer and no-stale-apply"></property>
      <property name="digest" value="00000000000000fe"></property>
    </properties>
    <testcase classname="held" name="expectation" time="0"></testcase>
  </testsuite>
  <testsuite name="known" tests="1" failures="0" errors="0" time="0">
    <properties>
      <property name="covered" value="4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1"></property>
      <property name="faults" value="struck: delay 12, lease-expiry 1,503"></property>
      <property name="checked" value="2 invariants: single-writer and no-stale-apply"></property>
      <property name="digest" value="00000000000000fe"></property>
    </properties>
    <testcase classname="known" name="expectation" time="0"></testcase>
  </testsuite>
  <testsuite name="broken" tests="1" failures="1" errors="0" time="0">
    <properties>
      <property name="covered" value="4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1"></property>
      <property name="faults" value="struck: delay 12, lease-expiry 1,503"></property>
      <property name="checked" value="2 invariants: single-writer and no-stale-apply"></property>
      <property name="digest" value="00000000000000fe"></property>
    </properties>
    <testcase classname="broken" name="expectation" time="0">
      <failure type="failed" message="A&#39;s write landed after its grant had been reclaimed.">FAILED  broken

  no-stale-apply is broken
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
    simrun replay broken.yaml --seed 42
    simrun replay failures/broken.yaml

  covered   4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1
  faults    struck: delay 12, lease-expiry 1,503
  checked   2 invariants: single-writer and no-stale-apply
  digest    00000000000000fe
</failure>
    </testcase>
  </testsuite>
  <testsuite name="mended" tests="1" failures="1" errors="0" time="0">
    <properties>
      <property name="covered" value="4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1"></property>
      <property name="faults" value="struck: delay 12, lease-expiry 1,503"></property>
      <property name="checked" value="2 invariants: single-writer and no-stale-apply"></property>
      <property name="digest" value="00000000000000fe"></property>
    </properties>
    <testcase classname="mended" name="expectation" time="0">
      <failure type="failed" message="progress was expected to break, and did not.">FAILED  mended

  ! progress was expected to break, and did not.

  covered   4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1
  faults    struck: delay 12, lease-expiry 1,503
  checked   2 invariants: single-writer and no-stale-apply
  states    CLAIMED, COMMITTED
  refusals  version_conflict
  digest    00000000000000fe
</failure>
    </testcase>
  </testsuite>
  <testsuite name="idle" tests="1" failures="0" errors="1" time="0">
    <properties>
      <property name="covered" value="4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1"></property>
      <property name="faults" value="struck: delay 12, lease-expiry 1,503; never struck: crash"></property>
      <property name="checked" value="2 invariants: single-writer and no-stale-apply"></property>
      <property name="digest" value="00000000000000fe"></property>
    </properties>
    <testcase classname="idle" name="expectation" time="0">
      <error type="cannot tell" message="The fault crash never struck.">CANNOT TELL  idle

  ! The fault crash never struck.

  covered   4,000 runs, 123,456 events, 9,000 commits attempted; mixed search from seed 1
  faults    struck: delay 12, lease-expiry 1,503; never struck: crash
  checked   2 invariants: single-writer and no-stale-apply
  states    CLAIMED, COMMITTED
  refusals  version_conflict
  digest    00000000000000fe
</error>
    </testcase>
  </testsuite>
  <testsuite name="bad.yaml" tests="1" failures="0" errors="1" time="0">
    <properties>
      <property name="covered" value="nothing"></property>
    </properties>
    <testcase classname="bad.yaml" name="verdict" time="0">
      <error type="error" message="bad.yaml:3:1: unknown key &#34;tll&#34;; did you mean &#34;ttl&#34;?">ERROR  bad.yaml

  ! bad.yaml:3:1: unknown key &#34;tll&#34;; did you mean &#34;ttl&#34;?

  covered   nothing
</error>
    </testcase>
  </testsuite>
</testsuites>
