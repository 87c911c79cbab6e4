"""Write the Parquet fixtures with pandas and pyarrow."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

DIRECTORY = Path(__file__).parent

pd.DataFrame(
    {
        "half": np.array([0.5, -2.25, 2**-24], dtype=np.float16),
        "id": [-(2**60), -(2**60) - 1, -(2**60) - 2],
        "wait": pd.to_timedelta(["1 day", "1.5 s", None]).as_unit("ns"),
        "day": pd.date_range("2020-01-01", periods=3, tz="Asia/Shanghai"),
        "month": pd.period_range("1969-12", periods=3, freq="M"),
    },
    index=pd.RangeIndex(2000, 2006, 2, name="year"),
).to_parquet(DIRECTORY / "pandas.parquet")

durations = {unit: pa.array([1500], pa.duration(unit)) for unit in ("s", "ms", "us", "ns")}
zoned = {"at": pa.array([0], pa.timestamp("ms", "-03:30"))}
pq.write_table(pa.table(durations | zoned), DIRECTORY / "arrow.parquet")
