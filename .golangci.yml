version: "2"

linters:
  default: standard
  exclusions:
    # Closing a file that was only read, and printing to a terminal.
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
