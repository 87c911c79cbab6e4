#!/usr/bin/env bash
# Runs a Temporal dev server and two workers on loopback, until Ctrl-C. `temporal` must
# be on PATH. Its one argument is the directory for the program, the store and the database.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
dir=${1:-$root/bin/cluster}
port=${ASSAY_CLUSTER_PORT:-7233}
hash temporal
mkdir -p "$dir"
dir=$(cd "$dir" && pwd)
(cd "$root" && go build -o "$dir/assay-cluster" ./cmd/assay-cluster)

trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
trap 'exit 0' INT TERM
"$root/scripts/servers.sh" temporal "$port" "$dir/temporal.db" >"$dir/temporal.log" 2>&1 &
server=$!
export TEMPORAL_ADDRESS=127.0.0.1:$port ASSAY_STORE=$dir/store
until "$dir/assay-cluster" status >/dev/null 2>&1; do
  kill -0 "$server" 2>/dev/null || { cat "$dir/temporal.log" >&2; exit 1; }
  sleep 0.5
done

cores=$((($(getconf _NPROCESSORS_ONLN) + 1) / 2))
for _ in 1 2; do
  "$dir/assay-cluster" worker --jobs "$cores" &
done
cat <<END
In another terminal:
  export TEMPORAL_ADDRESS=$TEMPORAL_ADDRESS ASSAY_STORE='$ASSAY_STORE'
  '$dir/assay-cluster' run configs/gas.yaml
END
wait
