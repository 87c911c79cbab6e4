"""Writes shaping.json: what pandas gives for windows, shifts and joins on seeded data."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(1)


def to_columns(frame: pd.DataFrame) -> dict[str, list[float | None]]:
    """Return each column as a list, with None where it is missing."""
    return {c: [None if np.isnan(v) else v for v in frame[c].astype(float)] for c in frame}


def make_windows() -> dict[str, object]:
    """Shuffled daily rows of two groups, with absent days and missing values."""
    daily = pd.DataFrame({"g": np.repeat([7, 3], 45), "day": np.tile(np.arange(45), 2)})
    daily["v"] = rng.normal(size=90).round(2)
    daily.loc[[12, 70], "v"] = np.nan
    daily = daily.drop([30, 50, 51])
    daily.index = pd.to_datetime(daily.day, unit="D").rename("date")
    expected = daily[["g", "day"]].set_index("g", append=True).swaplevel()
    for n in (3, 10):
        rolling = daily.groupby("g").v.rolling(f"{n}D", min_periods=n)
        for stat in ("mean", "max", "min", "median"):
            expected[f"v_{stat}_{n}"] = getattr(rolling, stat)()
    order = rng.permutation(len(daily))
    return {"input": to_columns(daily.iloc[order]), "expected": to_columns(expected.iloc[order])}


def make_joins() -> dict[str, object]:
    """Depths in eighths, so that ties and the tolerance's edge are exact."""
    left = pd.DataFrame({"g": rng.integers(3, size=60), "z": rng.integers(40, size=60) / 8})
    right = pd.DataFrame({"g": rng.integers(2, size=24), "z": rng.integers(20, size=24) / 4})
    right = right.drop_duplicates().assign(b=lambda f: range(len(f)))
    nearest = pd.merge_asof(
        left.reset_index().sort_values("z"),
        right.sort_values("z"),
        on="z",
        by="g",
        direction="nearest",
        tolerance=0.25,
    )
    return {
        "left": to_columns(left),
        "right": to_columns(right),
        "inner": to_columns(left.merge(right)),
        "outer": to_columns(left.merge(right, how="left")),
        "nearest": to_columns(nearest.sort_values("index").drop(columns="index")),
    }


def fit_slope(window: pd.Series) -> float:
    """Return the least-squares slope of a window against its index."""
    present = window.dropna()
    return float(np.polyfit(present.index - present.index[0], present, 1)[0])


def make_depth_features() -> dict[str, object]:
    """Two wells at different steps, with gaps. pandas sees an absent depth as a missing value."""
    wells = []
    for group, step in ((1, 0.5), (2, 0.25)):
        values = pd.Series(rng.normal(size=30).round(2), index=100 + step * np.arange(30))
        values.iloc[[4, 9, 10, 11, 20]] = np.nan
        well = pd.DataFrame({"g": group, "z": values.index, "v": values})
        for n in (4, 7):
            rolling = values.rolling(n, center=True, min_periods=3)
            for stat in ("mean", "max", "min", "median", "sum", "std"):
                well[f"v_{stat}_{n}"] = getattr(rolling, stat)()
            well[f"v_slope_{n}"] = rolling.apply(fit_slope)
        for lag, name in ((2, "lag_2"), (-1, "lead_1")):
            well[f"v_{name}"] = values.shift(lag)
            well[f"v_diff_{name}"] = values.diff(lag) * np.sign(lag)
            well[f"v_gradient_{name}"] = values.diff(lag) / (lag * step)
        wells.append(well.drop(well.index[[9, 10, 20]]))
    expected = pd.concat(wells).sample(frac=1, random_state=1)
    return {"wells": to_columns(expected[["g", "z", "v"]]), "depth": to_columns(expected)}


def make_lags() -> dict[str, object]:
    """Daily, weekly and monthly series with gaps, lagged by date."""
    tables: dict[str, object] = {}
    for name, frequency, lag, unit in (
        ("daily", "D", 3, "D"),
        ("weekly", "W-TUE", 14, "D"),
        ("monthly", "ME", 12, "ME"),
    ):
        dates = pd.date_range("2019-12-20", periods=24, freq=frequency).delete([3, 4, 15])
        values = pd.Series(rng.normal(size=len(dates)).round(2), index=dates)
        frame = pd.DataFrame({"seconds": dates.as_unit("s").astype("int64"), "v": values})
        frame[f"v_lag_{lag}"] = values.shift(lag, freq=unit)
        tables[name] = to_columns(frame)
    return tables


def make_periods() -> dict[str, object]:
    """Shuffled days of two groups, merged into weeks and months. A column is named by its stat."""
    days = pd.DataFrame({"g": rng.integers(2, size=60), "day": rng.integers(-40, 40, size=60)})
    days["date"] = days.pop("day") * 86400
    stats = ["mean", "sum", "median", "first", "count"]
    for stat in stats:
        days[stat] = np.where(rng.random(60) < 0.2, np.nan, rng.normal(size=60).round(2))
    tables: dict[str, object] = {"days": to_columns(days)}
    for name, frequency in (("week", "W-SUN"), ("month", "M")):
        start = pd.to_datetime(days.date, unit="s").dt.to_period(frequency).dt.start_time
        grouped = days.groupby(["g", start.dt.as_unit("s").astype("int64")], sort=False)
        merged = grouped.agg({stat: stat for stat in stats})
        merged["sum"] = grouped["sum"].sum(min_count=1)
        tables[name] = to_columns(merged.reset_index())
    return tables


fixture = make_windows() | make_joins() | make_depth_features() | make_lags() | make_periods()
Path(__file__).with_suffix(".json").write_text(json.dumps(fixture) + "\n")
