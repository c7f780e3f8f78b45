# A holder whose renewal fails takes the lock again, and writes what it had planned. Its
# new generation passes the store's check.
version: 2
about: A holder takes its lost lock again, and keeps its old read
workers: 2
tasks: 1
lease:
  renew_every: 10s
client:
  on_failed_renewal: claim-again
target:
  checks: [generation]
faults: [lease-expiry]
expect:
  breaks: [no-lost-update, one-commit-per-version]
