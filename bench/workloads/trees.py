"""Decision trees, forests and gradient boosting."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

import datasets
from workload import Job, Peer, Size, Stopwatch, Workload

TWELVE_CLASSES = (0.55, 0.14, 0.12, 0.06, 0.04, 0.03, 0.02, 0.015, 0.01, 0.008, 0.005, 0.002)


def prepare_classification(
    size: Size,
    *,
    model: str,
    rows: int = 45_000,
    columns: int = 47,
    fractions: tuple[float, ...] = datasets.FOUR_CLASSES,
) -> Job:
    train = size.rows(rows)
    data = datasets.make_classification_file(
        train + size.rows(20_000), size.columns(columns), fractions
    )
    stages = f"  model: {model}\n  score: {{use: evaluate}}\n"
    return Job(datasets.load_and_split(data, train) + stages, data, train)


def prepare_regression(size: Size, *, model: str) -> Job:
    train = size.rows(20_000)
    data = datasets.make_regression_file(train + size.rows(10_000), size.columns(30))
    stages = f"  model: {model}\n  score: {{use: evaluate, metrics: [r2]}}\n"
    return Job(datasets.load_and_split(data, train) + stages, data, train)


def measure_score(model: Any, job: Job, watch: Stopwatch) -> float:
    """Return accuracy for a classifier, and R² for a regressor."""
    with watch:
        # These libraries work in single precision, or are faster in it.
        x, y, x_test, y_test = datasets.read_split(job, np.float32)
        return float(model.fit(x, y).score(x_test, y_test))


def run_forest(job: Job, watch: Stopwatch, *, package: str, name: str) -> float:
    forest = getattr(import_module(f"{package}.ensemble"), name)
    return measure_score(forest(100, n_jobs=-1, random_state=1), job, watch)


def make_forest_peers(name: str) -> dict[str, Peer]:
    return {
        "scikit-learn-intelex": partial(run_forest, package="sklearnex", name=name),
        "scikit-learn": partial(run_forest, package="sklearn", name=name),
    }


def run_decision_tree(job: Job, watch: Stopwatch) -> float:
    from sklearn.tree import DecisionTreeClassifier

    model = DecisionTreeClassifier(max_depth=12, min_samples_leaf=10, random_state=1)
    return measure_score(model, job, watch)


def run_xgboost(job: Job, watch: Stopwatch, *, classes: int, rate: float, fraction: float) -> float:
    """XGBoost multiplies a softmax's Hessians by 2, not K / (K - 1). These options compensate."""
    from xgboost import XGBClassifier

    ratio = 2 * (classes - 1) / classes
    model = XGBClassifier(
        n_estimators=100,
        max_depth=6,
        learning_rate=rate * ratio,
        reg_lambda=ratio,
        min_child_weight=ratio,
        subsample=fraction,
        colsample_bytree=fraction,
        n_jobs=-1,
    )
    return measure_score(model, job, watch)


def run_lightgbm(job: Job, watch: Stopwatch, *, rate: float, fraction: float) -> float:
    from lightgbm import LGBMClassifier

    model = LGBMClassifier(
        n_estimators=100,
        max_depth=6,
        num_leaves=64,
        learning_rate=rate,
        reg_lambda=1,
        min_child_weight=1,
        min_child_samples=1,
        subsample=fraction,
        subsample_freq=1,
        colsample_bytree=fraction,
        n_jobs=-1,
        verbose=-1,
    )
    return measure_score(model, job, watch)


def make_boosting_peers(classes: int, rate: float, fraction: float) -> dict[str, Peer]:
    return {
        "LightGBM": partial(run_lightgbm, rate=rate, fraction=fraction),
        "XGBoost": partial(run_xgboost, classes=classes, rate=rate, fraction=fraction),
    }


FOREST = Workload(
    "forest",
    partial(prepare_classification, model="{use: random-forest}"),
    "score.accuracy",
    target=7,
    peers=make_forest_peers("RandomForestClassifier"),
)
EXTRA_TREES = Workload(
    "extra-trees",
    partial(prepare_classification, model="{use: extra-trees}"),
    "score.accuracy",
    target=3,
    peers=make_forest_peers("ExtraTreesClassifier"),
)
EXTRA_TREES_REGRESSION = Workload(
    "extra-trees-regression",
    partial(prepare_regression, model="{use: extra-trees}"),
    "score.r2",
    target=3,
    peers=make_forest_peers("ExtraTreesRegressor"),
)
DECISION_TREE = Workload(
    "decision-tree",
    partial(prepare_classification, model="{use: decision-tree, depth: 12, min_leaf: 10}"),
    "score.accuracy",
    target=3,
    peers={"scikit-learn": run_decision_tree},
)
BOOSTING = Workload(
    "boosting",
    partial(prepare_classification, model="{use: gradient-boosting, rounds: 100}"),
    "score.accuracy",
    target=5,
    peers=make_boosting_peers(len(datasets.FOUR_CLASSES), rate=0.3, fraction=1),
)
BOOSTING_SUBSAMPLED = Workload(
    "boosting-subsampled",
    partial(
        prepare_classification,
        model="{use: gradient-boosting, rounds: 100, rate: 0.1, subsample: 0.5, features: 0.5}",
        rows=150_000,
        columns=100,
        fractions=TWELVE_CLASSES,
    ),
    "score.accuracy",
    target=4,
    peers=make_boosting_peers(len(TWELVE_CLASSES), rate=0.1, fraction=0.5),
)
