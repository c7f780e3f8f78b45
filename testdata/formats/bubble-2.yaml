# A failure of unmodified code, as package bubble saves it.
bubble: 2
invariant: no-lost-update
seed: "13875314570303550882"
script:
- delay A's "write" to store by 5s
