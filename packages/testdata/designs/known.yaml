version: 1
target: {checks: [version]}
invariants: {except: [token-order]}
faults: [lease-expiry]
expect: {breaks: [no-stale-apply]}
