version: 1
name: python-agent-broken
about: A Python agent that books a refund twice when an answer is lost.
workers: 2
tasks: 1
worker:
  command: [python3, agent_broken.py]
expect:
  breaks: [at-most-once, honest-outcome]
failure:
  invariant: honest-outcome
  seed: "15571214236640454895"
script:
  - crash A after-accept and restart it
  - A has nothing to write (time 2)
