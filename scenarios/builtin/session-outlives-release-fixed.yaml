# The client closes its session, so the lock lapses.
version: 2
about: A lock whose release has failed is left to lapse
coordinator:
  system: etcd
workers: 2
tasks: 1
client:
  on_release_timeout: give-up
faults: [{name: partition, at: [after-accept], rate: 0.3}]
expect:
  sees: [lease-reclaimed]
