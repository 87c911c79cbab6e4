#!/bin/sh
# Checks on linux/amd64, with qemu-aarch64, that the arm64 build gives the same results:
# it fuses no multiply and add, its kernels agree with the portable ones, and it writes the same tables.
#
# Usage: scripts/check-arm64.sh [PAPER...]
# Each paper's demo profile is compared, by default that of inrush.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ $# -gt 0 ] || set -- inrush

# With this flag the compiler lists each fusion, after the calls through which it was inlined.
list_fusions='-gcflags=assay/...=-d=fmahash=vy'
if ! GOARCH=arm64 go build -trimpath "$list_fusions" -o "$work/arm64" ./cmd/assay 2>"$work/log"; then
	grep -Ev 'bisect-match|^fmahash' "$work/log" >&2
	exit 1
fi
# Drawing code may fuse. So the list is never empty, unless the flag has stopped working.
if ! sed -n 's/ \[bisect-match .*//p' "$work/log" | sort -u | grep . >"$work/fusions"; then
	echo "error: $list_fusions listed no fusion" >&2
	exit 1
fi
if grep -Ev '(^|; )(assay/stages/plot|assay/runner/figure|gonum.org/v1/plot)[/@]' "$work/fusions" >&2; then
	echo "error: arm64 fuses each addition above with a product; write float64(a*b) + c, or call math.FMA" >&2
	exit 1
fi

GOARCH=arm64 go test -trimpath "$list_fusions" -vet=off -exec qemu-aarch64 -short \
	-run 'Bits|Kernel|Products|Cholesky|Eigenpairs|EveryMethod|Screening|SHAP' \
	./learn/vec ./learn/svm ./learn/neighbor ./learn/tree 2>"$work/log" || {
	grep -Ev 'bisect-match|^fmahash' "$work/log" >&2
	exit 1
}

go build -trimpath -o "$work/amd64" ./cmd/assay
export ASSAY_OFFLINE=1
compare_run() {
	rm -rf "$work/out"
	"$work/amd64" run "$@" --no-cache --out "$work/out/amd64" >/dev/null
	qemu-aarch64 "$work/arm64" run "$@" --no-cache --out "$work/out/arm64" >/dev/null
	for table in metrics.csv summary.csv; do
		diff "$work"/out/amd64/*/[0-9]*/"$table" "$work"/out/arm64/*/[0-9]*/"$table"
	done
	echo "$1: the same on amd64 and arm64"
}
for config in scripts/testdata/*.yaml; do
	compare_run "$config"
done
for paper; do
	compare_run "$paper" --profile demo
done
