name: assay-ci
channels: [conda-forge]
dependencies:
  - actionlint=1.7
  - go-task=3
  - goreleaser=2
  - mypy=2.3
  - ruff=0.16
  - seaweedfs
  - temporalio-cli
