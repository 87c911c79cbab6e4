#!/usr/bin/env bash
# Runs Temporal and SeaweedFS (S3) on loopback, for the cluster's tests. Both must be
# on PATH; conda-forge has them as temporalio-cli and seaweedfs.
#
#   servers.sh start DIR            start both with their files in DIR; then `. DIR/env`
#   servers.sh stop DIR
#   servers.sh temporal PORT FILE   run Temporal alone in the foreground, on a database file
set -euo pipefail

temporal_port=17233 s3_port=18333

# With no UI and no version check, it contacts nothing.
run_temporal() {
  TEMPORAL_VERSION_CHECK_DISABLED=1 exec temporal server start-dev --headless --ip 127.0.0.1 --port "$1" \
    --db-filename "$2" --dynamic-config-value frontend.enableServerVersionCheck=false
}

run_s3() {
  mkdir -p "$1/s3"
  cd "$1/s3"
  exec weed server -dir . -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false -master.peers none \
    -master.port 19333 -master.volumeSizeLimitMB 256 -volume.port 18080 -volume.max 32 -volume.preStopSeconds 0 \
    -filer.port 18888 -s3 -s3.port "$s3_port" -s3.port.iceberg 0
}

# wait_until LOG COMMAND... waits a minute for the command to succeed.
wait_until() {
  local log=$1
  shift
  for _ in $(seq 120); do
    "$@" >/dev/null 2>&1 && return
    sleep 0.5
  done
  echo "a server did not start:" >&2
  tail "$log" >&2
  return 1
}

put_object() {
  curl --fail --silent --max-time 10 --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" \
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' --request PUT "http://127.0.0.1:$s3_port/$1" "${@:2}"
}

check_s3() {
  put_object assay || true # The bucket may exist.
  put_object assay/ready --data-binary yes
}

start_servers() {
  local dir=$1
  cat >"$dir/env" <<END
export ASSAY_TEST_TEMPORAL=127.0.0.1:$temporal_port
export ASSAY_TEST_TEMPORAL_BIN='$(command -v temporal)'
export ASSAY_TEST_S3=http://127.0.0.1:$s3_port
END
  # The tests use the same keys.
  export AWS_ACCESS_KEY_ID=assay-test AWS_SECRET_ACCESS_KEY=assay-test-secret AWS_EC2_METADATA_DISABLED=true
  run_temporal "$temporal_port" "$dir/temporal.db" >"$dir/temporal.log" 2>&1 &
  echo $! >"$dir/temporal.pid"
  run_s3 "$dir" >"$dir/s3.log" 2>&1 &
  echo $! >"$dir/s3.pid"
  if ! { wait_until "$dir/temporal.log" grep -q ":$temporal_port\$" "$dir/temporal.log" && wait_until "$dir/s3.log" check_s3; }; then
    stop_servers "$dir"
    return 1
  fi
}

# Their data is of no further use, so they need not shut down in order.
stop_servers() {
  for file in "$1"/*.pid; do
    [ -f "$file" ] || continue
    kill -KILL "$(cat "$file")" 2>/dev/null || true
    rm "$file"
  done
}

case "${1-} $#" in
"start 2")
  hash temporal weed curl
  mkdir -p "$2"
  start_servers "$(cd "$2" && pwd)"
  ;;
"stop 2") stop_servers "$2" ;;
"temporal 3") run_temporal "$2" "$3" ;;
*)
  sed -n '2,7s/^# \?//p' "$0" >&2
  exit 2
  ;;
esac
