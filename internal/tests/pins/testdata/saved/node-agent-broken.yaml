version: 1
name: node-agent-broken
about: A Node agent that goes on committing under a dead lease.
workers: 2
tasks: 1
worker:
  command: [node, agent_broken.mjs]
expect:
  breaks: [stale-owner-stops]
failure:
  invariant: stale-owner-stops
  seed: "3949669886937445657"
script:
  - stall A after-claim for 30s
