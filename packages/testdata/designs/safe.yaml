version: 1
name: orders
faults: [lease-expiry]
