"""Times two one-core workers against `assay run --jobs 2`, and prints what the cluster moved.

It starts its own Temporal dev server on loopback, so `temporal` must be on PATH.
"""

import argparse
import contextlib
import json
import math
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = 1.15
PROBE_REPEATS = 4


def time_run(command: list[str]) -> tuple[float, Path, str]:
    """Returns a run's wall time, result folder and stderr."""
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return time.perf_counter() - started, Path(done.stdout.splitlines()[-1]), done.stderr


@contextlib.contextmanager
def run_in_background(
    command: list[str], log: Path, ready: str, cpu: dict[str, float]
) -> Iterator[None]:
    """Runs a program until the block ends, and then notes its CPU time under its log's name."""
    with log.open("w") as out:
        process = subprocess.Popen(command, stdout=out, stderr=out)
    while ready not in log.read_text():
        if process.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(0.1)
    try:
        yield
    finally:
        process.terminate()
        usage = os.wait4(process.pid, 0)[2]
        cpu[log.stem] = usage.ru_utime + usage.ru_stime


def find_free_port() -> int:
    with socket.socket() as s:
        s.bind(("127.0.0.1", 0))
        return int(s.getsockname()[1])


def compare_runs(work: Path, config: list[str], seconds: float) -> None:
    build = ["go", "build", "-o", str(work), "./cmd/assay", "./cmd/assay-cluster"]
    subprocess.run(build, cwd=ROOT, check=True)
    port, cluster = find_free_port(), str(work / "assay-cluster")
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        del os.environ[name]
    os.environ.update(
        TEMPORAL_ADDRESS=f"127.0.0.1:{port}",
        TEMPORAL_CONFIG_FILE=str(work / "none.toml"),
        ASSAY_STORE=str(work / "store"),
    )
    run = ["run", *config, "--no-cache", "--out", str(work / "out")]
    local = [str(work / "assay"), *run, "--jobs", "2"]
    if seconds > 0:
        # The difference of two runs leaves out what does not grow with the repeats.
        one, two = (time_run([*local, "--set", f"repeats={n * PROBE_REPEATS}"])[0] for n in (1, 2))
        repeats = math.ceil(seconds * PROBE_REPEATS / max(two - one, one / 4))
        scale = ["--set", f"repeats={repeats}"]
        config, run, local = config + scale, run + scale, local + scale
    local_time, expected, _ = time_run(local)

    cpu: dict[str, float] = {}
    server = [str(ROOT / "scripts/servers.sh"), "temporal", str(port), str(work / "temporal.db")]
    worker = [cluster, "worker", "--jobs", "1"]
    with (
        run_in_background(server, work / "server.log", f":{port}", cpu),
        run_in_background(worker, work / "worker 1.log", "is ready", cpu),
        run_in_background(worker, work / "worker 2.log", "is ready", cpu),
    ):
        cluster_time, actual, messages = time_run([cluster, *run])
        job = re.findall(r"the job is (\S+)", messages)[0]
        status = json.loads(subprocess.check_output([cluster, "status", job, "--json"]))
    if (actual / "metrics.csv").read_bytes() != (expected / "metrics.csv").read_bytes():
        sys.exit("the two runs' metrics.csv differ")

    usage, ratio = status["usage"], cluster_time / local_time
    batches, results = usage["batches"], usage["result_bytes"]
    stored = sum(f.stat().st_size for f in (work / "store").rglob("*") if f.is_file())
    verdict = "too short to judge" if local_time < 60 else "met" if ratio <= TARGET else "missed"
    rows = {
        "Run": f"`{' '.join(config)}`, {status['trials']} trials, the same metrics.csv",
        "Local, `--jobs 2`": f"{local_time:.1f} s",
        "Two one-core workers": f"{cluster_time:.1f} s",
        "Ratio": f"{ratio:.2f} (at most {TARGET} on a run of a minute or more: {verdict})",
        "Time outside tasks, per worker": f"{cluster_time - usage['seconds'] / 2:.1f} s",
        "Batches": f"{batches}",
        "History": f"{usage['events']} events, {usage['history_bytes'] / 1e3:.0f} kB",
        "Results": f"{results / 1e3:.0f} kB, {results / batches / 1e3:.0f} kB a batch",
        "Config, data and indexes": f"{(stored - results) / 1e3:.0f} kB",
        "CPU, with start-up": ", ".join(f"{name} {s:.1f} s" for name, s in sorted(cpu.items())),
    }
    print("| | |\n| --- | --- |")
    for name, value in rows.items():
        print(f"| {name} | {value} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", default=os.path.relpath(ROOT / "configs/gas.yaml"))
    parser.add_argument(
        "--seconds",
        type=float,
        default=80,
        help="set the repeats so that the local run takes about this long; 0 keeps the config's",
    )
    args, flags = parser.parse_known_args()  # The rest, such as --profile=quick, go to both runs.
    with tempfile.TemporaryDirectory() as work:
        compare_runs(Path(work), [args.config, *flags], args.seconds)


if __name__ == "__main__":
    main()
