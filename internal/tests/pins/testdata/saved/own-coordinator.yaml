version: 1
name: pin
workers: 2
tasks: 1
lease:
  renew_every: 10s
failure:
  invariant: no-stale-apply
  seed: "3949669886937445657"
script:
  - hold A at-start for 0s
  - pause A before-commit until its lease lapses
