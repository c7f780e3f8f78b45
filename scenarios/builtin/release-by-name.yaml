# Every claim of a worker writes the same value. A release that arrives late then matches
# the key of that worker's next claim, and deletes it.
version: 2
about: A late release that matches its sender's next grant
lease:
  release: by-name
faults: [{name: delay, at: [release], rate: 0.2}]
expect:
  breaks: [single-writer]
