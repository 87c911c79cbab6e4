"""What a module in workloads/ declares, and how the harness finds it."""

import importlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

BENCH = Path(__file__).resolve().parent
WORK = BENCH / "work"


@dataclass(frozen=True)
class Size:
    """The size that the command line asks for."""

    scale: float = 1.0
    width: int | None = None

    def rows(self, full: int) -> int:
        """Scale a count of rows, or of anything else that sets the cost."""
        return max(1, round(full * self.scale))

    def columns(self, usual: int) -> int:
        """Return the number of features."""
        return self.width or usual


@dataclass(frozen=True)
class Job:
    """One workload at one size."""

    config: str
    """The assay config, without `name` and `outputs`. Its paths are absolute."""
    data: Path
    """The file that assay and the peers read."""
    train: int = 0
    """How many of the first rows train. The others are the test rows."""


class Stopwatch:
    """Adds up the time spent inside `with` blocks."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def __enter__(self) -> None:
        self.seconds -= time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter()


Peer = Callable[[Job, Stopwatch], float]
"""Imports its library, does the whole job under the stopwatch and returns the quality."""


@dataclass(frozen=True)
class Workload:
    """A job that assay and its peers all do."""

    name: str
    prepare: Callable[[Size], Job]
    """Called in every process, so it writes its files through `datasets.ensure_file`."""
    metric: str
    """The quality, as `stage.metric` in metrics.csv. Several rows are averaged."""
    target: float
    """How many times as fast as the fastest peer assay should be."""
    peers: Mapping[str, Peer]
    cache: Literal["off", "cold", "warm"] = "off"
    """Whether assay runs with no cache, an empty one, or one that it has just filled."""


def discover_workloads() -> dict[str, Workload]:
    """Return every Workload that a module in workloads/ holds at its top level."""
    found = {}
    for path in sorted((BENCH / "workloads").glob("[!_]*.py")):
        module = importlib.import_module(f"workloads.{path.stem}")
        for value in vars(module).values():
            if isinstance(value, Workload):
                found[value.name] = value
    return found
