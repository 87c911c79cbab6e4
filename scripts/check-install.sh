#!/bin/sh
# Checks both ways to install: from an archive, and from a clone of the last commit.
# Each program must run the gas paper in an empty directory, verify the run and predict with it.
#
# Usage: scripts/check-install.sh [DIST]
# DIST is the directory of archives that `task dist` wrote. The default is dist.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
system=$(go env GOHOSTOS)
arch=$(go env GOHOSTARCH)

check_program() {
	echo "checking $1"
	empty=$(mktemp -d "$work/empty.XXXXXX")
	(
		cd "$empty"
		export ASSAY_CACHE="$empty.cache" ASSAY_OFFLINE=1
		unset ASSAY_DATA
		"$2" version
		"$2" run gas --profile quick >run.txt
		test -s "$(tail -n 1 run.txt)/metrics.csv"
		"$2" verify gas
		"$2" papers copy >/dev/null
		"$2" predict gas copy/data/jiulishan.csv >predictions.csv
		test "$(wc -l <predictions.csv)" -eq 31
	)
}

dist=$(cd "${1:-$root/dist}" && pwd)
(cd "$dist" && sha256sum -c SHA256SUMS)
tar -xzf "$dist/assay-$system-$arch.tar.gz" -C "$work"
check_program "the archive" "$work/assay-$system-$arch/assay"

git clone --quiet "file://$root" "$work/clone"
# These are the archive's settings, so Go's build cache serves both.
(cd "$work/clone" && CGO_ENABLED=0 GOBIN="$work/bin" go install -trimpath ./cmd/assay)
rm -rf "$work/clone"
check_program "the program installed from a clone" "$work/bin/assay"
