version: 1
name: orders
target: {checks: [version]}
invariants: {except: [token-order]}
faults: [lease-expiry]
