version: "3"

vars:
  ASSAY: bin/assay{{exeExt}}
  PAPERS: configs/gas.yaml configs/inrush.yaml configs/oil.yaml configs/drought.yaml

tasks:
  build:
    desc: Build bin/assay
    run: once
    cmd: go build -o {{.ASSAY}} ./cmd/assay

  test:
    desc: Run the tests
    cmd: go test ./...

  lint:
    desc: Run the linters and type checkers
    cmds:
      - go vet ./...
      - go vet -C tools ./...
      - golangci-lint run ./...
      - cd tools && golangci-lint run ./...
      - ruff check .
      - mypy bench
      # The fixture scripts share names, so each is checked alone.
      - git ls-files '*/testdata/*.py' | xargs -n 1 mypy
      - actionlint
      - goreleaser check --quiet

  generate:
    desc: Regenerate the assembly and docs/stages.md
    cmd: go generate ./...

  papers:
    desc: Reproduce the four papers
    deps: [build]
    cmd: "{{.ASSAY}} run {{.PAPERS}} {{.CLI_ARGS}}"

  demo:
    desc: Run the four papers offline, three of them on generated data
    deps: [build]
    env: {ASSAY_OFFLINE: "1"}
    cmd: "{{.ASSAY}} run {{.PAPERS}} --profile demo {{.CLI_ARGS}}"

  nightly:
    desc: Compare the papers' quick profiles with reports/baselines
    deps: [build]
    cmd: "{{.ASSAY}} regress {{.PAPERS}} --profile quick --junit reports/nightly.xml {{.CLI_ARGS}}"

  bench:
    desc: Time assay beside the fastest libraries (needs micromamba)
    cmds:
      - test -d .tools/bench || micromamba create -y -q -p "$PWD/.tools/bench" -f bench/environment.yml
      - .tools/bench/bin/python bench/run.py {{.CLI_ARGS}}

  dist:
    desc: Build the archives for Linux, macOS and Windows, with checksums (needs goreleaser)
    cmd: goreleaser release --snapshot --clean {{.CLI_ARGS}}

  cluster:
    desc: Start a Temporal server and two workers on loopback (needs temporal)
    cmd: bash scripts/cluster.sh
