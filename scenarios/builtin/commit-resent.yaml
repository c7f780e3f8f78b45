# The reply to a write is lost, and the client sends the write again. The store cannot
# tell that from a new one.
version: 2
about: A write that timed out is sent again, and applied again
workers: 2
tasks: 1
resources: [{name: balance, operations: [add 10]}]
client:
  on_commit_timeout: resend
target:
  checks: [generation]
faults: [response-loss]
expect:
  breaks: [at-most-once, one-commit-per-version]
