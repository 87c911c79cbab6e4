"""A four-week forecast for 1,000 stations over ten years, backtested from three origins."""

from pathlib import Path

import numpy as np

import datasets
from workload import Job, Size, Stopwatch, Workload

DAYS = 3652
WEATHER = ["rain", "temperature", "humidity"]
WINDOW_DAYS = [7, 30, 90]
WINDOW_STATS = ["mean", "max"]
LAG_WEEKS = [1, 2, 4]
HORIZON_WEEKS = 4
TEST_FROM = "2018-01-01"
FOLDS = 3
ROUNDS, DEPTH, RATE = 100, 6, 0.1


def prepare(size: Size) -> Job:
    """The weather is daily. The weekly score follows the last months' water balance."""
    stations = size.rows(1000)

    def write(path: Path) -> None:
        from scipy.signal import lfilter

        rng = np.random.default_rng(1)
        day = np.arange(DAYS)
        summer = -np.cos(2 * np.pi * day / 365.25)

        def draw_anomalies(memory: float) -> datasets.Array:
            noise = rng.normal(size=(stations, DAYS))
            return np.asarray(lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise))

        wetness = draw_anomalies(0.9)
        rain = np.maximum(0, 1 - summer + 2 * wetness + 2 * draw_anomalies(0))
        temperature = 10 + 10 * summer - wetness + 3 * draw_anomalies(0.7)
        humidity = 60 + 8 * wetness + 10 * draw_anomalies(0.5)
        deficit = lfilter([0.02], [1, -0.98], temperature / 5 - rain)
        score = np.clip(2 + lfilter([0.05], [1, -0.95], deficit) + 0.2 * draw_anomalies(0.95), 0, 5)
        days = np.tile(day, stations)
        weather = zip(WEATHER, (rain, temperature, humidity), strict=True)
        columns = {
            "station": np.repeat(np.arange(stations), DAYS),
            "date": np.datetime64("2011-01-01") + days,
            **{name: values.ravel().round(2) for name, values in weather},
            "score": np.ma.array(score.ravel().round(4), mask=days % 7 != 3),
        }
        datasets.write_csv(path, columns)

    data = datasets.ensure_file(f"stations-{stations}.csv", write)
    lag_days = [7 * weeks for weeks in LAG_WEEKS]
    config = f"""stages:
  data:    {{use: load, path: '{data}', target: score, group: station, order: date}}
  weather: {{use: window, days: {WINDOW_DAYS}, stats: {WINDOW_STATS}, at: score, keep_raw: false}}
  lags:    {{use: shift, columns: [score], days: {lag_days}, stats: [diff]}}
  season:  {{use: harmonics, count: 1}}
  ahead:   {{use: forecast, horizon: {HORIZON_WEEKS}, change: true}}
  split:   {{use: split, test_from: {TEST_FROM}, folds: {FOLDS}}}
  model:   {{use: gradient-boosting, rounds: {ROUNDS}, depth: {DEPTH}, rate: {RATE}}}
  score:   {{use: evaluate, metrics: [rmse], predictions: none}}
"""
    return Job(config, data)


def pandas_lightgbm(job: Job, watch: Stopwatch) -> float:
    """Counts rows, which is quicker than dates, and computes neither baseline."""
    import os
    from concurrent.futures import ThreadPoolExecutor

    import lightgbm
    import pandas as pd
    import pyarrow.csv

    def build_records(daily: pd.DataFrame) -> pd.DataFrame:
        is_weekly = daily.score.notna().to_numpy()
        groups = daily.groupby("station")[WEATHER]
        windows = [
            getattr(groups.rolling(days), stat)()[is_weekly]
            .droplevel(0)
            .add_suffix(f"_{stat}_{days}")
            for days in WINDOW_DAYS
            for stat in WINDOW_STATS
        ]
        weekly = daily.loc[is_weekly, ["station", "date", "score"]]
        weekly = pd.concat([weekly, *windows], axis=1).dropna()
        scores = weekly.groupby("station").score
        angle = 2 * np.pi * weekly.date.dt.dayofyear / 365.25
        return weekly.assign(
            **{f"change_{weeks}": scores.diff(weeks) for weeks in LAG_WEEKS},
            season_sin=np.sin(angle),
            season_cos=np.cos(angle),
            target=scores.shift(-HORIZON_WEEKS) - weekly.score,
        ).dropna(subset="target")

    cores = os.cpu_count() or 1
    options = {
        "learning_rate": RATE,
        "max_depth": DEPTH,
        "num_leaves": 2**DEPTH,
        "min_data_in_leaf": 1,
        "lambda_l2": 1,
        "num_threads": cores,
        "verbose": -1,
    }
    errors = []
    with watch, ThreadPoolExecutor(cores) as pool:  # The rolling kernels release the GIL.
        daily = pyarrow.csv.read_csv(job.data).to_pandas(date_as_object=False)
        parts = (part for _, part in daily.groupby(daily.station % cores))
        records = pd.concat(pool.map(build_records, parts))
        x = records.drop(columns=["station", "date", "target"]).to_numpy(np.float32)
        y, dates = records.target.to_numpy(), records.date.to_numpy()
        for period in np.array_split(np.unique(dates[dates >= np.datetime64(TEST_FROM)]), FOLDS):
            is_training = dates + np.timedelta64(HORIZON_WEEKS, "W") < period[0]
            is_test = (dates >= period[0]) & (dates <= period[-1])
            training = lightgbm.Dataset(x[is_training], y[is_training])
            predicted = lightgbm.train(options, training, ROUNDS).predict(x[is_test])
            errors.append(np.sqrt(np.mean((predicted - y[is_test]) ** 2)))
    return float(np.mean(errors))


FORECAST = Workload(
    "forecast", prepare, "score.rmse", target=4, peers={"pandas + LightGBM": pandas_lightgbm}
)
