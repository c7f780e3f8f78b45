# The holder stops. With retry.when_stale it would start again from the claim, and read
# again.
version: 2
about: A holder that has lost its lock stops
workers: 2
tasks: 1
lease:
  renew_every: 10s
client:
  on_failed_renewal: stop
target:
  checks: [generation]
faults: [lease-expiry]
expect:
  sees: [stale-owner]
