version: 1
faults: [lease-expiry]
expect: {breaks: [no-stale-apply]}
