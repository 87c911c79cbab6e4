"""SHAP values and permutation importance of boosted trees. The times include the fit."""

from functools import partial
from typing import Any

import numpy as np

import datasets
from workload import Job, Size, Stopwatch, Workload

ROUNDS = 300


def prepare(size: Size, *, method: str) -> Job:
    train, test = size.rows(5_000), size.rows(20_000)
    data = datasets.make_regression_file(train + test, size.columns(20))
    stages = f"""\
  model: {{use: gradient-boosting, rounds: {ROUNDS}, rate: 0.1}}
  score: {{use: evaluate, metrics: [r2]}}
  why:   {{use: explain, methods: [{method}], rows: {test}}}
"""
    return Job(datasets.load_and_split(data, train) + stages, data, train)


def make_xgboost() -> Any:
    from xgboost import XGBRegressor

    return XGBRegressor(n_estimators=ROUNDS, learning_rate=0.1, max_depth=6, n_jobs=-1)


def make_lightgbm() -> Any:
    from lightgbm import LGBMRegressor

    return LGBMRegressor(
        n_estimators=ROUNDS,
        max_depth=6,
        num_leaves=64,
        reg_lambda=1,
        min_child_samples=1,
        n_jobs=-1,
        verbose=-1,
    )


def run_xgboost_shap(job: Job, watch: Stopwatch) -> float:
    from xgboost import DMatrix

    model = make_xgboost()
    with watch:
        x, y, x_test, y_test = datasets.read_split(job, np.float32)
        model.fit(x, y).get_booster().predict(DMatrix(x_test), pred_contribs=True)
        return float(model.score(x_test, y_test))


def run_lightgbm_shap(job: Job, watch: Stopwatch) -> float:
    model = make_lightgbm()
    with watch:
        x, y, x_test, y_test = datasets.read_split(job, np.float32)
        model.fit(x, y).predict(x_test, pred_contrib=True)
        return float(model.score(x_test, y_test))


def run_permutation(job: Job, watch: Stopwatch, *, make_model: Any) -> float:
    from sklearn.inspection import permutation_importance

    model = make_model()
    with watch:
        x, y, x_test, y_test = datasets.read_split(job, np.float32)
        scoring = "neg_root_mean_squared_error"
        permutation_importance(model.fit(x, y), x_test, y_test, scoring=scoring, n_repeats=5)
        return float(model.score(x_test, y_test))


SHAP = Workload(
    "tree-shap",
    partial(prepare, method="shap"),
    "score.r2",
    target=3,
    peers={"XGBoost": run_xgboost_shap, "LightGBM": run_lightgbm_shap},
)
PERMUTATION = Workload(
    "permutation",
    partial(prepare, method="permutation"),
    "score.r2",
    target=3,
    peers={
        "XGBoost": partial(run_permutation, make_model=make_xgboost),
        "LightGBM": partial(run_permutation, make_model=make_lightgbm),
    },
)
