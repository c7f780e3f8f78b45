version: 1
name: pin
workers: 2
tasks: 1
lease:
  renew_every: 10s
failure:
  invariant: honest-outcome
  seed: "7460095325176464673"
script:
  - crash B before-ack and restart it
  - B has nothing to write (time 2)
