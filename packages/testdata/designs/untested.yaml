# With no fault the fence never has to act, so the gate cannot tell.
version: 1
faults: []
work: {duration: 1s}
expect: {sees: [stale-write-refused]}
