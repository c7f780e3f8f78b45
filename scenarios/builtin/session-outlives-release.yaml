# An Unlock fails, and the client goes on without closing its session. The session's keep-
# alives then hold the lock for as long as the process lives.
version: 2
about: A session keeps renewing a lock whose release has failed
coordinator:
  system: etcd
workers: 2
tasks: 1
client:
  on_release_timeout: keep-renewing
faults: [{name: partition, at: [after-accept], rate: 0.3}]
expect:
  breaks: [progress]
