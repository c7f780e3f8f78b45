# As in redsync v4.18.1, the tries of one Lock share a value. The release of a try that
# failed arrives late, and deletes the key of a later one.
version: 2
about: The late release of a failed try of Redlock deletes a later try's key
coordinator:
  system: redis
  nodes: 3
workers: 3
tasks: 1
lease:
  release: by-name
target:
  fence: own
faults: [{name: delay, at: [release], rate: 0.3}]
expect:
  breaks: [single-writer]
