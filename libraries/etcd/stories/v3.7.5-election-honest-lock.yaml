# A failure of honest-lock, found by simrun in ../election.yaml.
# worker-2 was told that it holds lock/orders, and had not been granted it.
#
#    0.070s  worker-1 takes the lock lock/orders for 9.98s.
#   15.100s  worker-1 prints: done with orders.
#   15.100s  etcd fails over and is away for 10s, just before worker-1's LeaseRevoke.
#   30.100s  worker-1's lock lock/orders has expired.
#   30.100s  worker-2 takes the lock lock/orders for -5.529s.
#   30.100s  worker-2's lock lock/orders has expired.
#   32.230s  worker-2 prints: got orders.
#   32.230s  worker-2 was told that it holds lock/orders, and had not been granted it.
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
  seed: "aimed:2x1.quiet324.8.17.0.12500000000"
script:
  - "with worker-1 before \"release\" to etcd, that service fails over and is away for 10s"
