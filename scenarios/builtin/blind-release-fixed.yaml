# The release compares a value that is new for each claim, and leaves another's key alone.
version: 2
about: A release that deletes only its own grant
lease:
  release: checked
faults: [lease-expiry]
expect:
  sees: [lease-reclaimed]
