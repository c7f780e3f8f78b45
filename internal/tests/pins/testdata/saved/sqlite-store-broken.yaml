version: 1
name: sqlite-store-broken
about: A SQLite table that lets an old owner write after the new one has read.
workers: 2
tasks: 1
target:
  placement: remote
  command: [python3, store_broken.py]
expect:
  breaks: [no-stale-apply]
failure:
  invariant: no-stale-apply
  seed: "15418263817245670359"
script:
  - stall A before-commit for 30s
