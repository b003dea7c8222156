version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  exclusions:
    rules:
      # ReadResponseBody closes the body.
      - path: ^httpbuf/
        linters: [bodyclose]
  settings:
    errcheck:
      exclude-functions:
        # Closing what was only read, and removing temporary files.
        - (*os.File).Close
        - (net.Listener).Close
        - os.RemoveAll
        # Messages for a person, whose loss cannot be reported.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    errorlint:
      # Only io.EOF itself ends an input; an error that wraps it is a failure.
      comparison: false
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/poolio/poolio

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
