version: 1
format: logfmt
files: ["*.log"]
time_zone: Europe/Berlin
header: {placement: colocated, stamped_by: client, clock_uncertainty: 1ms}
fields:
  at: $time
  at_earliest: $sent
  actor: $pod
  resource: orders/$order.id
  intent: $job
  token: $lock
events:
  - when: {msg: lock acquired}
    event: granted
    ttl: ${ttl_ms}ms
  - when: {msg: order loaded}
    event: read
    version: $rev
  - when: {msg: order saved}
    event: wrote
    expected: $loaded_rev
    version: $rev
    value: $status
  - match: {msg: ^save rejected}
    event: refused
    refusal: stale_read_generation
    version: $rev
  - when: {msg: lock released}
    event: released
  - match: {msg: ^unlock failed}
    event: refused
    site: release
