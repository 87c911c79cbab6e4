"""Compares auto with the reference errors of a suite of tables, and with CatBoost's time.

Each table is a CSV file with the columns target and fold. See README.md.
"""

import argparse
import math
import time
from pathlib import Path

import pandas as pd

from measure import OUTPUTS, run_process
from workload import WORK


def is_classification(data: pd.DataFrame) -> bool:
    """Report whether the target holds classes."""
    return not pd.api.types.is_numeric_dtype(data["target"])


def pool_errors(data: pd.DataFrame, losses: dict[int, float]) -> float:
    """Return the error rate or the RMSE of all rows, from each fold's mean loss."""
    mean = sum(loss * (data["fold"] == fold).mean() for fold, loss in losses.items())
    return mean if is_classification(data) else math.sqrt(mean)


def run_assay(binary: str, name: str, data: pd.DataFrame, learner: str) -> tuple[float, float]:
    """Return the error and the seconds of a learner, with a process for each fold.

    The rows count as independent, so that no near copy of a test row is left out of training
    and the peers learn from the same rows.
    """
    task, metric = (
        ("classification", "accuracy") if is_classification(data) else ("regression", "rmse")
    )
    losses, seconds = {}, 0.0
    for fold in sorted(set(data["fold"])):
        is_test = data["fold"] == fold
        path = WORK / "suite" / f"{name}-{fold}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.concat([data[~is_test], data[is_test]]).drop(columns="fold").to_csv(path, index=False)
        path.with_suffix(".yaml").write_text(f"""stages:
  data:  {{use: load, path: {path.name}, target: target, task: {task}}}
  split: {{use: split, by: position, train: {(~is_test).sum()}, independent: true}}
  model: {learner}
  score: {{use: evaluate, metrics: [{metric}]}}
{OUTPUTS}
""")
        command = [binary, "run", str(path.with_suffix(".yaml")), "--no-cache"]
        done = run_process([*command, "--out", str(path.parent / "reports")])
        metrics = pd.read_csv(Path(done.last_line) / "metrics.csv")
        value = metrics.loc[metrics["metric"] == metric, "value"].item()
        losses[fold] = 1 - value if is_classification(data) else value**2
        seconds += done.seconds
    return pool_errors(data, losses), seconds


def run_catboost(data: pd.DataFrame) -> tuple[float, float]:
    """Return the error and the seconds of CatBoost with its defaults."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    x, y = data.drop(columns=["target", "fold"]), data["target"]
    text = [name for name in x if not pd.api.types.is_numeric_dtype(x[name])]
    x[text] = x[text].fillna("").astype(object)
    model_type = CatBoostClassifier if is_classification(data) else CatBoostRegressor
    losses, start = {}, time.perf_counter()
    for fold in sorted(set(data["fold"])):
        is_test = data["fold"] == fold
        model = model_type(cat_features=text, verbose=False, allow_writing_files=False)
        predicted = model.fit(x[~is_test], y[~is_test].tolist()).predict(x[is_test]).ravel()
        actual = y[is_test].to_numpy()
        loss = predicted != actual if is_classification(data) else (predicted - actual) ** 2
        losses[fold] = loss.mean()
    return pool_errors(data, losses), time.perf_counter() - start


def main() -> None:
    """Print a Markdown table with a row for each table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="holds suite/ and suite-reference.csv")
    parser.add_argument("tables", nargs="*", help="the tables to run (default: all)")
    parser.add_argument("--assay", default="assay", help="the binary to time")
    parser.add_argument("--learner", default="auto", help="the learner, in YAML")
    parser.add_argument("--catboost", action="store_true", help="time CatBoost too")
    args = parser.parse_args()
    reference = pd.read_csv(args.directory / "suite-reference.csv", index_col="table")
    print("| Table | Error | / AutoGluon | / CatBoost | Time (s) | CatBoost (s) |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    rows = []
    for name in args.tables or reference.index:
        data = pd.read_csv(args.directory / "suite" / f"{name}.csv")
        error, seconds = run_assay(args.assay, name, data, args.learner)
        peer_seconds = run_catboost(data)[1] if args.catboost else math.nan
        ratios = [error / reference.loc[name, peer] for peer in ("autogluon", "catboost")]
        rows.append((*ratios, seconds, peer_seconds))
        print(
            f"| {name} | {error:.4g} | " + "{:.2f} | {:.2f} | {:.1f} | {:.1f} |".format(*rows[-1]),
            flush=True,
        )
    autogluon, catboost, times, peer_times = zip(*rows, strict=True)
    totals = (
        math.prod(autogluon) ** (1 / len(rows)),
        math.prod(catboost) ** (1 / len(rows)),
        sum(times),
        sum(peer_times),
    )
    print("| Geometric mean, total | | {:.3f} | {:.3f} | {:.1f} | {:.1f} |".format(*totals))


if __name__ == "__main__":
    main()
