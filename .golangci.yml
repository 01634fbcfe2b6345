version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      checks: [all, -QF1001, -QF1008]
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
        - github.com/mmcloughlin/avo/reg
        - github.com/vortex/vortex/internal/test/testkit
  exclusions:
    rules:
      # The test kit and avo are meant to be read as a language of their own.
      - path: (_test\.go$|_generate/)
        text: dot-imports
        linters: [revive]

formatters:
  enable: [gofmt]
