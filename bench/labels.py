"""Measures how many labels active-learning and label-spreading save, on five data sets.

They are the two Volve wells, read as configs/oil.yaml reads them, and the suite's three largest
classification tables. See README.md.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import pandas as pd
from ruamel.yaml import YAML

from measure import OUTPUTS, run_process
from workload import WORK

Config = dict[str, Any]

OIL_CONFIG = Path(__file__).parent.parent / "configs" / "oil.yaml"
WELL_STAGES = ("logs", "interpretation", "joined", "label", "roles", "known", "complete", "ohms")
TABLES = ("satellite", "oilspill", "vehicle")
INITIAL_COUNT, FEW_LABELS = 20, (20, 50, 100)
LABELLINGS = [("suggest", budget) for budget in (50, 100, 200)] + [
    ("random", budget) for budget in (50, 100, 200, 400)
]
GUARDED_LEARNERS = {
    "label-spreading": {"use": "label-spreading"},
    "co-train": {"use": "co-train", "rounds": 5, "share": "10%"},
}


def describe_data_sets(directory: Path) -> dict[str, tuple[Config, Config]]:
    """Return the stages up to the split of each data set, and the overrides for them."""
    oil = YAML(typ="safe").load(OIL_CONFIG)
    well_stages = {name: oil["stages"][name] for name in WELL_STAGES}
    well_stages["split"] = {"use": "split", "by": "block", "block": 10, "test": "50%"}
    data_sets = {}
    for well, overrides in oil["matrix"]["well"].items():
        kept = {path: value for path, value in overrides.items() if path.startswith(WELL_STAGES)}
        data_sets[well] = (well_stages, kept)
    for name in TABLES:
        path = (directory / "suite" / f"{name}.csv").resolve()
        load = {"use": "load", "path": str(path), "target": "target", "drop": ["fold"]}
        data_sets[name] = ({"data": load, "split": {"use": "split", "test": "33%"}}, {})
    return data_sets


def run_cells(
    args: argparse.Namespace, stages: Config, overrides: Config, cells: Config
) -> pd.DataFrame:
    """Return the mean of each metric in each cell."""
    config = {
        "name": "labels",
        "repeats": args.repeats,
        "stages": stages
        | {
            "scale": {"use": "normalize", "method": "zscore"},
            "model": {"use": "extra-trees"},
            "score": {"use": "evaluate", "metrics": ["accuracy"], "predictions": "none"},
        },
        "matrix": {"case": {name: overrides | cell for name, cell in cells.items()}},
    } | YAML(typ="safe").load(OUTPUTS)
    path = WORK / "labels" / "labels.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(config, indent=1), encoding="utf-8")
    done = run_process([args.assay, "run", str(path), "--no-cache", "--out", str(path.parent)])
    metrics = pd.read_csv(Path(done.last_line) / "metrics.csv")
    return metrics.pivot_table(index="case", columns="metric", values="value")


def measure_suggestions(args: argparse.Namespace, stages: Config, overrides: Config) -> list[float]:
    """Return the accuracy for each of LABELLINGS."""
    cells = {}
    for strategy, budget in LABELLINGS:
        model = {"use": "active-learning", "budget": budget, "strategy": strategy}
        if strategy == "random":
            model["batch"] = budget
        cells[f"{strategy} {budget}"] = {"split.labelled": INITIAL_COUNT, "model": model}
    return list(run_cells(args, stages, overrides, cells)["accuracy"][list(cells)])


def measure_guard(args: argparse.Namespace, stages: Config, overrides: Config) -> list[float]:
    """Return the points of accuracy that the guarded learner gains, for each number of labels."""
    model = GUARDED_LEARNERS[args.measure]
    cells = {f"{count} labels": {"split.labelled": count, "model": model} for count in FEW_LABELS}
    means = run_cells(args, stages, overrides, cells)
    return list(100 * (means["accuracy"] - means["supervised_accuracy"])[list(cells)])


def main() -> None:
    """Print a Markdown table with a row for each data set."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="holds suite/")
    parser.add_argument("measure", choices=["suggest", *GUARDED_LEARNERS])
    parser.add_argument("--assay", default="assay", help="the binary to run")
    parser.add_argument("--repeats", type=int, default=20)
    args = parser.parse_args()
    if args.measure == "suggest":
        header = [f"{strategy} {budget}" for strategy, budget in LABELLINGS]
        measure, number_format = measure_suggestions, ".3f"
    else:
        header = [f"{count} labels" for count in FEW_LABELS]
        measure, number_format = measure_guard, "+.2f"

    def print_row(name: str, values: list[float]) -> None:
        print(f"| {name} |", *(f"{value:{number_format}} |" for value in values), flush=True)

    print("| Data |", *(f"{name} |" for name in header))
    print("| --- |" + " ---: |" * len(header))
    rows = []
    for name, (stages, overrides) in describe_data_sets(args.directory).items():
        rows.append(measure(args, stages, overrides))
        print_row(name, rows[-1])
    print_row("Mean", list(pd.DataFrame(rows).mean()))


if __name__ == "__main__":
    main()
