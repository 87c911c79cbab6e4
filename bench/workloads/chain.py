"""A chain of 100 trivial stages, from an empty cache and with nothing changed."""

import shutil
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from datasets import ensure_file
from workload import WORK, Job, Size, Stopwatch, Workload

ROWS = 10


def prepare(size: Size) -> Job:
    """Each stage has options of its own, and keeps every row."""
    text = "x\n" + "".join(f"{i}\n" for i in range(ROWS))
    data = ensure_file("chain.csv", lambda path: path.write_text(text))
    steps = "".join(
        f"  s{i}: {{use: filter, where: x > -{i + 1}}}\n" for i in range(size.rows(100) - 1)
    )
    load = f"stages:\n  data: {{use: load, path: '{data}'}}\n"
    return Job(f"{load}{steps}  last: {{use: filter, where: x >= 0}}\n", data)


def run_dvc_repro(data: Path, length: int, watch: Stopwatch, warm: bool) -> int:
    """Run a DVC pipeline in which each stage copies the file of the one before."""
    from dvc.repo import Repo

    steps = "".join(
        f"  s{i}: {{cmd: cp {i}.csv {i + 1}.csv, deps: [{i}.csv], outs: [{i + 1}.csv]}}\n"
        for i in range(length)
    )
    with tempfile.TemporaryDirectory(dir=WORK) as folder, chdir(folder):
        shutil.copy(data, "0.csv")
        Path("dvc.yaml").write_text(f"stages:\n{steps}")
        with Repo.init(no_scm=True) as repo:
            if warm:
                repo.reproduce()
        with watch, Repo() as repo:
            repo.reproduce()
        return len(Path(f"{length}.csv").read_text().splitlines()) - 1


def run_dvc(job: Job, watch: Stopwatch, *, warm: bool) -> float:
    """DVC imports most of itself on first use, so a short chain runs first, untimed."""
    run_dvc_repro(job.data, 1, Stopwatch(), warm=False)
    return run_dvc_repro(job.data, job.config.count("use: filter"), watch, warm)


COLD = Workload("chain", prepare, "last.rows", 50, {"DVC": partial(run_dvc, warm=False)}, "cold")
UNCHANGED = Workload(
    "chain-unchanged", prepare, "last.rows", 10, {"DVC": partial(run_dvc, warm=True)}, "warm"
)
