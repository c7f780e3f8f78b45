# A holder whose lease has lapsed deletes the key on its way out. The key is the next
# holder's by then, so a third worker gets in.
version: 2
about: A release that deletes the key, whoever holds it
lease:
  release: blind
faults: [lease-expiry]
expect:
  breaks: [single-writer]
