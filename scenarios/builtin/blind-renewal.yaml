# The renewal only moves the key's expiry. After a pause it extends the next holder's key,
# and its sender hears that it still holds the lock.
version: 2
about: A renewal that extends the key, whoever holds it
lease:
  renew_every: 10s
  renewal: blind
faults: [lease-expiry]
expect:
  breaks: [single-writer]
