# A failure of no-stale-apply, found by TestGen.
# A's write landed on orders after A had been there under a newer grant.
#
#     0.02s  A believes that it holds orders, with token 1.
#     0.03s  A reads orders at version 0.
#     0.04s  A's write to store arrives a second time after 5.01s.
#     0.05s  A's write lands (token 1): orders is now at version 1.
#     0.06s  A no longer believes that it holds orders.
#    4.141s  A believes that it holds orders, with token 2.
#    4.151s  A reads orders at version 1.
#    4.171s  A's write lands (token 2): orders is now at version 2.
#    4.181s  A no longer believes that it holds orders.
#     5.05s  A's write lands (token 1): orders is now at version 3.
#
# Replay it: go test github.com/fencesim/fencesim/internal/tests/pins -run '^TestGen$'
bubble: 1
invariant: no-stale-apply
seed: "15418263817245670359"
script:
- duplicate A's write to store after 5s
