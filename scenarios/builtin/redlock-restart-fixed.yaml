# A node that restarts stays away for a whole lease, so every key that it has forgotten
# would have expired by then.
version: 2
about: A node of Redlock comes back only after a whole lease
coordinator:
  system: redis
  nodes: 5
  restart_delay: 30s
workers: 2
tasks: 1
target:
  fence: own
faults: [failover]
