# bsm/redislock issue 71, as we read it. The reply to SET NX is lost, and the resend is
# refused by the key that the first one set. Nobody releases that. The key has no expiry
# here, so the wait never ends.
version: 2
about: A resent claim is refused by its own key
contract: lock
coordinator:
  system: redis
  failover: durable
workers: 2
tasks: 1
client:
  on_claim_timeout: resend
target:
  fence: own
faults: [{name: response-loss, at: [claim], rate: 0.2}]
expect:
  breaks: [progress]
