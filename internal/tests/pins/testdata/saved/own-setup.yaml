version: 1
name: pin
workers: 2
tasks: 1
failure:
  invariant: no-lost-update
  seed: "1129907780078255599"
script:
  - A waits for 0s
  - "stall A before \"put\" for 10s"
