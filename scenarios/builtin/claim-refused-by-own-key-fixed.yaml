# The client looks whether the key already holds its own value, and takes it if so.
version: 2
about: A claim that timed out looks for its own key
contract: lock
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
client:
  on_claim_timeout: reread
target:
  fence: own
faults: [{name: response-loss, at: [claim], rate: 0.2}]
