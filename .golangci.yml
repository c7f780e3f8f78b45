version: "2"
run:
  timeout: 15m
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nilerr
    - unconvert
    - wastedassign
  settings:
    misspell:
      # Tests misspell these on purpose.
      ignore-rules: [comitted, versoin, exponental]
  exclusions:
    presets:
      - std-error-handling
    rules:
      # The engine itself may use what is deprecated for everyone else.
      - linters: [staticcheck]
        text: this is a part of the engine
