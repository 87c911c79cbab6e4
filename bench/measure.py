"""Runs assay or a peer once, in a fresh process."""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from workload import BENCH, WORK, Size

# The peers write none of these.
OUTPUTS = "outputs: {figures: [], models: false, workbook: false, report: false}"


class RunError(Exception):
    """A process failed, or did not report its quality."""


@dataclass(frozen=True)
class Sample:
    """One timed run."""

    seconds: float
    peak_bytes: int
    quality: float


@dataclass(frozen=True)
class Finished:
    """A process that exited with status 0."""

    last_line: str
    seconds: float
    peak_bytes: int


def run_process(command: list[str], env: dict[str, str] | None = None) -> Finished:
    """Run a command with this process's cores and environment, plus env."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=out, stderr=err, env=os.environ | (env or {}))
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            err.seek(0)
            message = err.read().decode(errors="replace")
            raise RunError(f"{command[0]} exited with {child.returncode}:\n{message}")
        out.seek(0)
        last_line = out.read().decode().rstrip().rpartition("\n")[2]
    return Finished(last_line, seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def call_worker(size: Size, name: str | None = None, peer: str | None = None) -> tuple[Any, int]:
    """Return what worker.py answers, and its peak memory."""
    request = json.dumps({"size": asdict(size), "name": name, "peer": peer})
    done = run_process([sys.executable, str(BENCH / "worker.py"), request])
    return json.loads(done.last_line), done.peak_bytes


def run_peer(size: Size, name: str, peer: str) -> Sample:
    """Time what a peer does under its stopwatch."""
    reply, peak_bytes = call_worker(size, name, peer)
    return Sample(reply["seconds"], peak_bytes, reply["quality"])


def write_config(name: str, config: str) -> Path:
    """Complete a workload's config, and keep it for profiling by hand."""
    path = WORK / f"{name}.yaml"
    path.write_text(f"name: {name}\n{OUTPUTS}\n{config}", encoding="utf-8")
    return path


def run_assay(binary: str, config: Path, metric: str, cache: str) -> Sample:
    """Time the whole of one `assay run`."""
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        command = [binary, "run", str(config), "--out", f"{scratch}/out"]
        env = {"ASSAY_CACHE": f"{scratch}/cache"}
        if cache == "off":
            command.append("--no-cache")
        elif cache == "warm":
            run_process(command, env)
        done = run_process(command, env)
        return Sample(done.seconds, done.peak_bytes, read_mean_metric(Path(done.last_line), metric))


def read_mean_metric(result_folder: Path, metric: str) -> float:
    """Return the mean of `stage.metric` over the trials in a result folder."""
    with (result_folder / "metrics.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [r for r in csv.DictReader(file) if f"{r['stage']}.{r['metric']}" == metric]
    if not rows:
        raise RunError(f"assay did not report {metric}")
    return statistics.fmean(float(r["value"] or "nan") for r in rows)
