"""The lithology workflow on the 20 FORCE 2020 wells, from LAS files to the contest's penalty.

The features are those of configs/examples/lithology.yaml. The model is one of its boosters, with
fewer and longer steps. Every program holds out the same wells in each of five folds.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workload import BENCH, Job, Size, Stopwatch, Workload
from workloads import wells

TARGET = "FORCE_2020_LITHOFACIES_LITHOLOGY"
RAW_FEATURES = ["GR", "RHOB", "NPHI", "DTC", "RDEP", "RMED", "z_loc"]
LOGS = ["GR", "RHOB", "NPHI", "DTC", "RDEP", "ND"]
TREND_ROWS = [61, 301, 1001]
FOLD_COUNT = 5
ROUNDS, RATE, DEPTH, SUBSAMPLE, FEATURES, MIN_CHILD_WEIGHT, L2 = 100, 0.12, 4, 0.5, 0.1, 4, 120


def read_penalties() -> dict[int, dict[int, float]]:
    """Return the example's matrix, by actual and predicted class, without its diagonal."""
    text = (BENCH.parent / "configs/examples/lithology.yaml").read_text(encoding="utf-8")
    return {
        int(actual): {int(code): float(cost) for code, cost in re.findall(r"(\d+): ([\d.]+)", row)}
        for actual, row in re.findall(r"(\d+): \{(\d.*)\}", text)
    }


def read_well_name(path: Path) -> str:
    with path.open(encoding="utf-8") as lines:
        line = next(line for line in lines if line.startswith("WELL."))
    return line.removeprefix("WELL.").rpartition(":")[0].strip()


def prepare(size: Size) -> Job:
    directory = wells.prepare(size).data
    names = [read_well_name(path) for path in sorted(directory.glob("*.las"))]
    test_wells = {
        f"fold{k}": {"split.test_groups": names[k::FOLD_COUNT]} for k in range(FOLD_COUNT)
    }
    contrasts = {f"{c}_excess_{n}": f"{c} - {c}_median_{n}" for c in LOGS for n in TREND_ROWS}
    centered = {"use": "window", "columns": LOGS, "align": "center", "min_count": 3}
    costs = {"matrix": read_penalties()}
    stages = {
        "wells": {"use": "load", "path": f"{directory}/*.las", "source": "well"}
        | {"target": TARGET, "task": "classification", "features": RAW_FEATURES}
        | {"group": "well", "order": "DEPT"},
        "ohms": {"use": "derive", "each": ["RDEP", "RMED"], "formula": "log10(x)"},
        "physics": {
            "use": "derive",
            "columns": {
                "ND": "NPHI - (2.65 - RHOB) / 1.65",
                "NS": "NPHI - (DTC - 55.5) / 133.5",
                "impedance": "304.8 * RHOB / DTC",
                "invasion": "RDEP - RMED",
            },
        },
        "per_well": {"use": "normalize", "by": "group", "method": "zscore"}
        | {"suffix": "_z", "columns": LOGS},
        "beds": centered | {"rows": [5, 21], "stats": ["mean", "std"]},
        "edges": {"use": "shift", "columns": LOGS, "rows": [2, -2], "stats": ["diff"]},
        "trends": centered | {"rows": TREND_ROWS, "stats": ["median"]},
        "contrasts": {"use": "derive", "columns": contrasts},
        "split": {"use": "split", "by": "group"},
        "model": {"use": "gradient-boosting", "rounds": ROUNDS, "rate": RATE, "depth": DEPTH}
        | {"subsample": SUBSAMPLE, "features": FEATURES}
        | {"min_child_weight": MIN_CHILD_WEIGHT, "lambda": L2},
        "smooth": {"use": "smooth", "rows": 3},
        "decide": {"use": "decide", "costs": costs},
        "score": {"use": "evaluate", "costs": costs, "metrics": ["cost"], "predictions": "none"},
    }
    config = f"stages: {json.dumps(stages)}\nmatrix: {json.dumps({'held_out': test_wells})}\n"
    return Job(config, directory)


def read_well(path: Path) -> Any:
    """Return a well's target and features. The target is the first column."""
    import numpy as np
    import pandas as pd

    names, line_count = wells.read_header(path)
    well = pd.read_csv(path, sep=r"\s+", names=names, skiprows=line_count, na_values=[-999.25])
    well = well.reindex(columns=[TARGET, *RAW_FEATURES])
    resistivities = well[["RDEP", "RMED"]]
    well[["RDEP", "RMED"]] = np.log10(resistivities.where(resistivities > 0))
    well["ND"] = well.NPHI - (2.65 - well.RHOB) / 1.65
    well["NS"] = well.NPHI - (well.DTC - 55.5) / 133.5
    well["impedance"] = 304.8 * well.RHOB / well.DTC
    well["invasion"] = well.RDEP - well.RMED
    logs = well[LOGS]
    parts = [well, (logs - logs.mean()) / logs.std(), logs.diff(2), -logs.diff(-2)]
    for length in (5, 21):
        window = logs.rolling(length, center=True, min_periods=3)
        parts += [window.mean(), window.std()]
    for length in TREND_ROWS:
        median = logs.rolling(length, center=True, min_periods=3).median()
        parts += [median, logs - median]
    return np.hstack([part.to_numpy(np.float32) for part in parts])


def cross_validate(job: Job, fit: Callable[[Any, Any, int], Callable[[Any], Any]]) -> float:
    """Return the mean penalty of the folds. `fit` returns a function that gives probabilities."""
    import numpy as np
    import pandas as pd

    tables = [read_well(path) for path in sorted(job.data.glob("*.las"))]
    penalties, fold_costs = pd.DataFrame(read_penalties()).T.fillna(0), []
    for k in range(FOLD_COUNT):
        train = np.vstack([t[t[:, 0] > 0] for i, t in enumerate(tables) if i % FOLD_COUNT != k])
        classes, y = np.unique(train[:, 0].astype(int), return_inverse=True)
        predict, costs = fit(train[:, 1:], y, len(classes)), []
        for test in tables[k::FOLD_COUNT]:
            smoothed = pd.DataFrame(predict(test[:, 1:])).rolling(3, 1, center=True).mean()
            expected = smoothed.to_numpy() @ penalties.loc[classes, classes].to_numpy()
            is_labelled = test[:, 0] > 0
            rows = penalties.loc[test[is_labelled, 0].astype(int), classes].to_numpy()
            costs.append(rows[np.arange(len(rows)), expected[is_labelled].argmin(axis=1)])
        fold_costs.append(np.concatenate(costs).mean())
    return float(np.mean(fold_costs))


def lightgbm(job: Job, watch: Stopwatch) -> float:
    import lightgbm as lgb
    import pandas  # noqa: F401

    def fit(x: Any, y: Any, class_count: int) -> Callable[[Any], Any]:
        options = {"objective": "multiclass", "num_class": class_count, "learning_rate": RATE}
        options |= {"max_depth": DEPTH, "num_leaves": 2**DEPTH, "feature_fraction": FEATURES}
        options |= {"bagging_fraction": SUBSAMPLE, "bagging_freq": 1, "lambda_l2": L2}
        options |= {"min_sum_hessian_in_leaf": MIN_CHILD_WEIGHT, "verbose": -1}
        return lgb.train(options, lgb.Dataset(x, y), ROUNDS).predict

    with watch:
        return cross_validate(job, fit)


def xgboost(job: Job, watch: Stopwatch) -> float:
    import pandas  # noqa: F401
    import xgboost as xgb

    def fit(x: Any, y: Any, class_count: int) -> Callable[[Any], Any]:
        # Its second derivatives are twice the others', so these options give the same steps.
        options = {"objective": "multi:softprob", "num_class": class_count, "eta": 2 * RATE}
        options |= {"max_depth": DEPTH, "subsample": SUBSAMPLE, "colsample_bytree": FEATURES}
        options |= {"min_child_weight": 2 * MIN_CHILD_WEIGHT, "lambda": 2 * L2}
        return xgb.train(options, xgb.QuantileDMatrix(x, y), ROUNDS).inplace_predict

    with watch:
        return cross_validate(job, fit)


LITHOLOGY = Workload(
    "lithology", prepare, "score.cost", target=4, peers={"LightGBM": lightgbm, "XGBoost": xgboost}
)
