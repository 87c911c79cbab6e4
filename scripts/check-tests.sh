#!/bin/sh
# Runs `go test ./...` as on a machine that has only Go: in a clone of the last commit, with
# no directory "shared" beside it, no system fonts, and no program on PATH but go and sh.
#
# Usage: scripts/check-tests.sh [ARGUMENT...]
# The arguments replace ./... in the command.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- ./...

git clone --quiet "file://$root" "$work/assay"
mkdir "$work/bin" "$work/home"
ln -s "$(go env GOROOT)/bin/go" "$(command -v sh)" "$work/bin"
cd "$work/assay"
env -i PATH="$work/bin" HOME="$work/home" ASSAY_SYSTEM_FONTS=0 \
	GOCACHE="$(go env GOCACHE)" GOMODCACHE="$(go env GOMODCACHE)" GOPROXY="$(go env GOPROXY)" GOFLAGS="${GOFLAGS-}" \
	go test "$@"
