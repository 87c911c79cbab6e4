"""Seeded data files that workloads share, and the peers' reader for them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas  # noqa: F401  (pyarrow would import it on first use, under the stopwatch)
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from workload import WORK, Job

Array: TypeAlias = NDArray[Any]

SKEWED = (0.535, 0.25, 0.12, 0.065, 0.03)
"""The fractions of five unbalanced classes."""
FOUR_CLASSES = (0.5, 0.3, 0.15, 0.05)


def ensure_file(name: str, write: Callable[[Path], object]) -> Path:
    """Return the data file of this name, calling write first if it is absent."""
    path = WORK / "data" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"partial-{name}")
        write(partial)
        partial.replace(path)
    return path


def write_csv(path: Path, columns: Mapping[str, Array]) -> None:
    """Write columns as a plain CSV file."""
    options = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    pyarrow.csv.write_csv(pa.table(dict(columns)), path, options)


def _write_examples(path: Path, x: Array, y: Array) -> None:
    features = {f"x{j + 1}": x[:, j].round(6) for j in range(x.shape[1])}
    write_csv(path, features | {"y": y})


def make_classification_file(
    rows: int, columns: int, fractions: Sequence[float] = (0.5, 0.5)
) -> Path:
    """Return a CSV of features x1, x2, ... with unit variance, and a class y from 0."""

    def write(path: Path) -> None:
        from sklearn.datasets import make_classification

        informative = max(min(columns, 4), columns // 2)
        x, y = make_classification(
            rows,
            columns,
            n_informative=informative,
            n_redundant=(columns - informative) // 4,
            n_classes=len(fractions),
            n_clusters_per_class=2 if informative >= 4 else 1,
            weights=list(fractions),
            flip_y=0.02,
            random_state=1,
        )
        _write_examples(path, x / x.std(axis=0), y)

    return ensure_file(
        f"classification-{rows}x{columns}-{'-'.join(map(str, fractions))}.csv", write
    )


def make_regression_file(rows: int, columns: int) -> Path:
    """Return a CSV of features x1, x2, ... and a smooth, noisy y, all with unit variance."""

    def write(path: Path) -> None:
        rng = np.random.default_rng(1)
        x = rng.standard_normal((rows, columns))
        a, b, c = (x @ rng.standard_normal((columns, 3)) / np.sqrt(columns)).T
        y = np.sin(2 * a) + b * c + b + 0.2 * rng.standard_normal(rows)
        _write_examples(path, x, ((y - y.mean()) / y.std()).round(6))

    return ensure_file(f"regression-{rows}x{columns}.csv", write)


def load_and_split(data: Path, train: int) -> str:
    """Return the start of a config that gives its next stage the rows that `read_split` gives."""
    return f"""stages:
  data:  {{use: load, path: '{data}', target: y}}
  split: {{use: split, by: position, train: {train}}}
"""


class Split(NamedTuple):
    """Features and targets of the training rows, then of the test rows."""

    x: Array
    y: Array
    x_test: Array
    y_test: Array


def read_split(job: Job, dtype: type = np.float64) -> Split:
    """Read a CSV whose last column is the target with pyarrow, the quickest reader."""
    *features, target = (c.to_numpy() for c in pyarrow.csv.read_csv(job.data).columns)
    x: Array = np.ascontiguousarray(np.array(features, dtype=dtype).T)
    return Split(x[: job.train], target[: job.train], x[job.train :], target[job.train :])
