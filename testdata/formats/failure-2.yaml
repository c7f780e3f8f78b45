version: 2
name: uploads
contract: cas
workers: 2
tasks: 1
target:
  system: s3
  forgets_intents: true
  etag: unique
expect:
  breaks: [at-most-once]
failure:
  invariant: at-most-once
  seed: "7526831282382102999"
script:
  - cut A off on the way back from the target before-commit for 10s
