"""Weekly records of 216 rolling statistics, from 1.7 million days of 18 variables."""

from pathlib import Path

import numpy as np

import datasets
from workload import Job, Size, Stopwatch, Workload

DAYS = 1461
LENGTHS = [30, 60, 90]
STATS = ["mean", "max", "min", "median"]


def prepare(size: Size) -> Job:
    """Each county has four years with no gap, and a score every seventh day."""
    counties, width = size.rows(1164), size.columns(18)

    def write(path: Path) -> None:
        rng = np.random.default_rng(1)
        day = np.tile(np.arange(DAYS), counties)
        season = 10 * np.sin(day / 58.1)
        columns = {
            "county": np.repeat(np.arange(counties), DAYS),
            "date": np.datetime64("2017-01-01") + day,
            **{f"v{j + 1}": rng.normal(season, 4).round(2) for j in range(width)},
            "score": np.ma.array(rng.uniform(0, 5, day.size).round(4), mask=day % 7 != 2),
        }
        datasets.write_csv(path, columns)

    data = datasets.ensure_file(f"daily-{counties}x{width}.csv", write)
    # The filter lets the count of rows vouch for some of the values too.
    config = f"""stages:
  data:   {{use: load, path: '{data}', target: score, group: county, order: date}}
  weekly: {{use: window, days: {LENGTHS}, stats: {STATS}, at: score}}
  check:  {{use: filter, where: v1_median_30 > v1_mean_60 + 0.001234}}
"""
    return Job(config, data)


def pandas(job: Job, watch: Stopwatch) -> float:
    """Counts rows, which is quicker than dates, and gives each thread a share of the counties."""
    import os
    from concurrent.futures import ThreadPoolExecutor

    import pandas as pd
    import pyarrow.csv

    def build_records(daily: pd.DataFrame) -> pd.DataFrame:
        has_score = daily.score.notna().to_numpy()
        groups = daily.drop(columns=["date", "score"]).groupby("county")
        parts = [
            getattr(groups.rolling(n), stat)()[has_score].add_suffix(f"_{stat}_{n}")
            for n in LENGTHS
            for stat in STATS
        ]
        return pd.concat(parts, axis=1).dropna()

    cores = os.cpu_count() or 1
    with watch, ThreadPoolExecutor(cores) as pool:  # The rolling kernels release the GIL.
        daily = pyarrow.csv.read_csv(job.data).to_pandas(date_as_object=False)
        weekly = pd.concat(
            pool.map(build_records, (p for _, p in daily.groupby(daily.county % cores)))
        )
        return (weekly.v1_median_30 > weekly.v1_mean_60 + 0.001234).sum()


WINDOW = Workload("window", prepare, "check.rows", target=2, peers={"pandas": pandas})
