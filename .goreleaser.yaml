# `task dist` builds these archives and their checksums in dist/. Nothing is published.
version: 2
project_name: assay

builds:
  - main: ./cmd/assay
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    goos: [darwin, linux, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "assay-{{ .Os }}-{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    # Fixed metadata makes the archives of one commit reproducible.
    builds_info: &metadata {owner: root, group: root, mtime: "{{ .CommitDate }}"}
    files:
      - {src: LICENSE, info: *metadata}
      - {src: README.md, info: *metadata}
      - {src: README.zh.md, info: *metadata}
      - {src: CHANGELOG.md, info: *metadata}
      - {src: "configs/**.yaml", info: *metadata}
      - {src: "data/*.csv", info: *metadata}
      - {src: docs, info: *metadata}

checksum:
  name_template: SHA256SUMS

changelog:
  disable: true

release:
  disable: true
