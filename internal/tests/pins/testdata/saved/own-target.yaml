version: 1
name: pin
workers: 2
tasks: 1
target:
  placement: remote
failure:
  invariant: no-lost-update
  seed: "800142612393698262"
script:
  - pause A after-plan until its lease lapses and 100ms more
