# The renewal compares the owner, and is refused.
version: 2
about: A renewal that extends only its own grant
lease:
  renew_every: 10s
  renewal: checked
faults: [lease-expiry]
expect:
  sees: [lease-reclaimed]
