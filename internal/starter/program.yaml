# Your own program, unmodified, against its servers under virtual time. See docs/programs.md and docs/servers.md.
version: 2

servers:
  redis:
    system: redis               # or postgres, etcd, http, s3, or go for a server of your own
    locks: ["lock:orders:*"]    # what * matches names the resource
    records: ["orders:*"]       # a lock guards the record with the same name
    # fences: {"orders:*": [fence]}   # fields that are the lock's, and not data
    # failover: durable         # otherwise a failover can lose the latest writes

programs:
  - name: worker
    count: 2
    dir: ..                     # from this file's folder: where your project is
    go: ./cmd/worker            # or, in its place, command: [python3, worker.py] or command: [node, worker.mjs]
    env:                        # its whole environment; nothing is inherited
      REDIS_URL: "${redis.url}"
      REDIS_ADDR: "${redis.addr}"
    # guarded: {begins: "working on *", ends: "done with *"}   # printed lines, for exclusive-work
    # never: ["panic: "]        # a printed line that fails the run

duration: 5m                    # then SIGTERM; a run also ends when every process has exited
faults: all
