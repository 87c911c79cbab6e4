"""Loading a CSV of 1,000,000 x 20 numbers, with six decimals and with every digit."""

from functools import partial
from pathlib import Path

import numpy as np

import datasets
from workload import Job, Size, Stopwatch, Workload


def prepare(size: Size, decimals: int | None) -> Job:
    """The filter keeps every row, and is there to report their count."""
    rows, width = size.rows(1_000_000), size.columns(20)

    def write(path: Path) -> None:
        x = np.random.default_rng(1).standard_normal((width, rows))
        x = x if decimals is None else x.round(decimals)
        datasets.write_csv(path, {f"x{j + 1}": column for j, column in enumerate(x)})

    data = datasets.ensure_file(f"numbers-{rows}x{width}-{decimals or 'full'}.csv", write)
    config = f"""stages:
  data:  {{use: load, path: '{data}'}}
  check: {{use: filter, where: x1 < 100}}
"""
    return Job(config, data)


def pandas(job: Job, watch: Stopwatch) -> float:
    import pandas as pd

    with watch:
        return (pd.read_csv(job.data).x1 < 100).sum()


def pyarrow(job: Job, watch: Stopwatch) -> float:
    import pyarrow.compute as pc
    from pyarrow.csv import read_csv

    with watch:
        return pc.sum(pc.less(read_csv(job.data)["x1"], 100)).as_py()


PEERS = {"pandas": pandas, "pyarrow": pyarrow}
CSV = Workload("csv", partial(prepare, decimals=6), "check.rows", target=2, peers=PEERS)
FULL = Workload("csv-full", partial(prepare, decimals=None), "check.rows", target=2, peers=PEERS)
