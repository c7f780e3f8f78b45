# A holder has its key on only three nodes. One of them restarts with no keys, and a
# rival's next try has a majority too. The target's own fence keeps the data safe.
version: 2
about: A node of Redlock restarts, and forgets its keys
coordinator:
  system: redis
  nodes: 5
  restart_delay: 0
workers: 2
tasks: 1
target:
  fence: own
faults: [failover]
expect:
  breaks: [single-writer]
