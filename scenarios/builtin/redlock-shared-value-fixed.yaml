# Each try writes a new value, so a late release matches nothing.
version: 2
about: Each try of Redlock has a value of its own
coordinator:
  system: redis
  nodes: 3
workers: 3
tasks: 1
lease:
  release: checked
target:
  fence: own
faults: [{name: delay, at: [release], rate: 0.3}]
