# The client looks for its write before it tries again.
version: 2
about: A write that timed out is looked for first
workers: 2
tasks: 1
resources: [{name: balance, operations: [add 10]}]
client:
  on_commit_timeout: reread
target:
  checks: [generation]
faults: [response-loss]
