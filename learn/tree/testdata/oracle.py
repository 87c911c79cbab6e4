"""Write oracle.json: what scikit-learn and XGBoost give on the data of `generate_data`.

Run it in this directory. data_test.go makes the same data.
"""

import json
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import sklearn
import xgboost
from numpy.typing import NDArray
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

Case = dict[str, Any]
Array: TypeAlias = NDArray[np.float64]


def generate_data(case: Case) -> tuple[Array, Array, Array, Array]:
    """Return training features and targets, then test features and targets."""
    state, cols = case["seed"], case["cols"]

    def draw_uniform() -> float:
        nonlocal state
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (state >> 40) / 2**24

    rows, targets = [], []
    for _ in range(case["train"] + case["test"]):
        u = [draw_uniform() for _ in range(cols)]
        y = (u[0] + 2 * u[1] * u[2] + 2 * abs(u[3] - 0.5) + draw_uniform() / 2) / 4
        if case["classes"]:
            y = min(max(int((y - 0.15) * 1.6 * case["classes"]), 0), case["classes"] - 1)
        rows.append([int(v * case["levels"]) if case["levels"] else v * v - 0.25 for v in u])
        if case.get("categorical"):
            rows[-1][0] = rows[-1][0] * 3 % case["levels"]
        for j in range(case.get("missing", 0)):
            if draw_uniform() < u[j] / 2:
                rows[-1][j] = np.nan
        targets.append(y)
    x, t, n = np.array(rows, dtype=float), np.array(targets, dtype=float), case["train"]
    return x[:n], t[:n], x[n:], t[n:]


def make_case(seed: int, train: int, test: int, cols: int, levels: int, classes: int) -> Case:
    return {
        "seed": seed,
        "train": train,
        "test": test,
        "cols": cols,
        "levels": levels,
        "classes": classes,
    }


def make_weights(case: Case) -> Array | None:
    if not case.get("weighted"):
        return None
    weights: Array = np.sqrt(1.0 + np.arange(case["train"]) % 37)
    return weights / weights.mean()


def make_booster(case: Case, **options: Any) -> Any:
    """XGBoost multiplies a softmax's Hessians by 2, and assay by K / (K - 1). This compensates."""
    ratio = 2 * (case["classes"] - 1) / case["classes"] if case["classes"] > 2 else 1
    options = {"learning_rate": 0.3, "reg_lambda": 1, "min_child_weight": 1, "gamma": 0} | options
    for name in "learning_rate", "reg_lambda", "min_child_weight":
        options[name] *= ratio
    options["gamma"] /= ratio
    if case.get("categorical"):
        types = ["c"] + ["q"] * (case["cols"] - 1)
        options |= {"enable_categorical": True, "feature_types": types, "max_cat_to_onehot": 1}
    model = (xgboost.XGBClassifier if case["classes"] else xgboost.XGBRegressor)(
        n_jobs=1, **options
    )
    return model, ratio


def measure_quality(case: Case) -> Case:
    """Accuracy, or RMSE over the test targets' standard deviation, at the peers' defaults.

    It is the mean over ten draws of the data, since one draw varies by up to a point.
    """
    forests = (
        (RandomForestClassifier, ExtraTreesClassifier)
        if case["classes"]
        else (RandomForestRegressor, ExtraTreesRegressor)
    )
    scores = []
    for draw in range(10):
        x, y, x_test, y_test = generate_data(case | {"seed": case["seed"] + 100 * draw})
        models = [forest(50, random_state=draw) for forest in forests]
        for model in *models, make_booster(case, n_estimators=50)[0]:
            error = model.fit(x, y).predict(x_test) - y_test
            rmse = np.sqrt(np.mean(error**2))
            scores.append(np.mean(error == 0) if case["classes"] else rmse / y_test.std())
    return case | {"scores": np.reshape(scores, (10, 3)).mean(axis=0).tolist()}


def round_values(values: Any) -> list[float]:
    rounded: list[float] = np.asarray(values, dtype=float).round(7).ravel().tolist()
    return rounded


def fit_and_predict(case: Case, model: Any) -> Case:
    """Predict the first training rows if there are missing values.

    The peers differ from each other on a node that had no missing value in training.
    """
    x, y, x_test, _ = generate_data(case)
    model.fit(x, y, sample_weight=make_weights(case))
    rows = x[: case["test"]] if case.get("missing") else x_test
    outputs = model.predict_proba(rows) if case["classes"] else model.predict(rows)
    return case | {"outputs": round_values(outputs)}


def fit_exact_tree(case: Case) -> Case:
    """One tree on all rows and features. Ties are broken at random, so it must have none."""
    results = []
    for seed in range(20):
        model = (DecisionTreeClassifier if case["classes"] else DecisionTreeRegressor)(
            max_depth=3, min_samples_leaf=30, min_samples_split=80, random_state=seed
        )
        result = fit_and_predict(case, model)
        results.append(result | {"gain": round_values(model.feature_importances_)})
    assert all(result == results[0] for result in results)
    return results[0]


def fit_exact_booster(case: Case) -> Case:
    options = {"learning_rate": 0.4, "reg_lambda": 2, "min_child_weight": 3, "gamma": 0.02}
    model, ratio = make_booster(case, n_estimators=8, max_depth=3, **options)
    result = fit_and_predict(case, model)
    booster = model.get_booster()
    for name, kind, factor in ("splits", "weight", 1), ("gain", "total_gain", ratio):
        scores = booster.get_score(importance_type=kind)
        result[name] = [scores.get(f"f{j}", 0) * factor for j in range(case["cols"])]
    rows = xgboost.DMatrix(
        generate_data(case)[0][:5], feature_types=booster.feature_types, enable_categorical=True
    )
    contributions = booster.predict(rows, pred_contribs=True)
    return result | {"shap": round_values(contributions[..., :-1])}


def measure_pinball_loss(case: Case, quantile: float) -> Case:
    x, y, x_test, y_test = generate_data(case)
    model = GradientBoostingRegressor(
        loss="quantile", alpha=quantile, max_depth=4, min_samples_leaf=20, random_state=1
    )
    residuals = y_test - model.fit(x, y).predict(x_test)
    loss = np.maximum(quantile * residuals, (quantile - 1) * residuals).mean()
    return case | {"quantile": quantile, "scores": [loss, np.mean(residuals < 0)]}


def main() -> None:
    shapes = [(1000, 10, 0, 2), (1000, 12, 0, 5), (1500, 8, 4, 4), (300, 30, 0, 3)]
    shapes += [(1000, 9, 0, 0), (600, 5, 12, 0)]
    quality = [make_case(i + 1, n, 2000, *rest) for i, (n, *rest) in enumerate(shapes)]
    variants: list[Case] = [{}, {"missing": 4}, {"weighted": True}]
    trees = [make_case(10 + k, 400, 25, 11, 200, k) | v for k in (0, 2, 4) for v in variants]
    boosters = [make_case(20 + k, 400, 25, 11, 7, k) | v for k in (0, 2, 4) for v in variants]
    boosters.append(make_case(30, 3000, 25, 4, 5, 0) | {"categorical": True})
    fixture = {
        "versions": f"scikit-learn {sklearn.__version__}, XGBoost {xgboost.__version__}",
        "quality": [measure_quality(case) for case in quality],
        "tree": [fit_exact_tree(case) for case in trees],
        "boost": [fit_exact_booster(case) for case in boosters],
        "pinball": [
            measure_pinball_loss(make_case(40, 2000, 4000, 6, 0, 0), q) for q in (0.1, 0.5, 0.9)
        ],
    }
    Path("oracle.json").write_text(json.dumps(fixture) + "\n")


if __name__ == "__main__":
    main()
