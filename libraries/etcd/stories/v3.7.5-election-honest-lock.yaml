# A failure of honest-lock, found by simrun in ../election.yaml.
# worker-2 was told that it holds lock/orders, and had not been granted it.
#
#    0.070s  worker-1 takes the lock lock/orders for 9.98s.
#    0.561s  worker-2 is frozen for 10s, just before its LeaseKeepAlive.
#   10.500s  worker-2's place in the queue for lock/orders has expired.
#   15.100s  worker-1 prints: done with orders.
#   15.110s  worker-1 releases lock/orders.
#   15.140s  worker-2 prints: got orders.
#   15.140s  worker-2 was told that it holds lock/orders, and had not been granted it.
#
# Replay it:                 simrun replay v3.7.5-election-honest-lock.yaml --allow-commands
# Try it on another design:  simrun replay v3.7.5-election-honest-lock.yaml --allow-commands --scenario DESIGN.yaml
# Kept beside the scenario of the same name, it is a regression test for "simrun gate".
version: 2
name: election
about: Only a session that has been granted the lock is told that it holds it.
programs:
  - name: worker
    count: 2
    go: "."
    dir: ".."
    env:
      ETCD_ADDR: "${etcd.addr}"
      RECIPE: election
    says:
      holds: ["got *"]
      lost: ["lost *"]
      done: ["done with *"]
servers:
  etcd:
    system: etcd
    locks: ["lock/*"]
promises:
  honest_lock: true
failure:
  invariant: honest-lock
  seed: "800142612393698262"
script:
  - "pause worker-2 before \"LeaseKeepAlive\" to etcd until its lease lapses"
