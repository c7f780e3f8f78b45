# go-redsync/redsync PR 61, as fixed. The holder hears that its extension failed, and
# stops. That covers a pause before the slow call; a later one still needs a fence.
version: 2
about: A holder of Redlock stops when its extension is refused
coordinator:
  system: redis
  nodes: 3
workers: 2
tasks: 1
lease:
  renew_every: 10s
  trust_clock: false
client:
  on_failed_renewal: stop
target:
  checks: []
faults: [{name: lease-expiry, at: [after-read]}]
expect:
  sees: [stale-owner]
