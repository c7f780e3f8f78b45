version: 2
about: Only a session that has been granted the lock is told that it holds it.
servers:
  etcd: {system: etcd, locks: ["lock/*"]}
programs:
  - name: worker
    count: 2
    go: .
    env: {ETCD_ADDR: "${etcd.addr}", RECIPE: mutex}
    says: {holds: "got *", lost: "lost *", done: "done with *"}
promises: {honest_lock: true}
