version: 2
name: uploads
contract: cas
target: {system: s3, etag: unique, forgets_intents: true}
expect:
  breaks: [at-most-once]
