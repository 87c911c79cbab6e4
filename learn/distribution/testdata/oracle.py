"""Writes oracle.json: SciPy's tails and quantiles. A row holds the arguments, then the result."""

import itertools
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from scipy import special, stats


def tabulate(function: Callable[..., float], *axes: Sequence[float]) -> list[list[float]]:
    return [[*point, float(function(*point))] for point in itertools.product(*axes)]


degrees = [1, 2, 3.7, 9, 29, 31, 400, 1e5]
tables = {
    "NormalCDF": tabulate(stats.norm.cdf, [-37, -9, -1.74, -1.73, -0.3, -1e-9, 0, 0.5, 2, 9]),
    "NormalQuantile": tabulate(
        stats.norm.ppf, [1e-300, 1e-12, 0.001, 0.025, 0.3, 0.49, 0.5, 0.8, 0.9999]
    ),
    "Digamma": tabulate(special.digamma, [1e-6, 0.3, 1, 7.5, 14.9, 15, 1e6]),
    "ChiSquaredTail": tabulate(
        lambda df, x: stats.chi2.sf(x, df), degrees, [0, 0.01, 3, 30, 420, 100500]
    ),
    "LowerGamma": tabulate(special.gammainc, [0.01, 0.8, 6, 250], [1e-8, 0.5, 7.1, 200]),
    "FTail": tabulate(
        lambda m, n, f: stats.f.sf(f, m, n), [2, 15, 3000], [3, 80, 1e5], [0.2, 1.05, 1.2]
    ),
    "StudentTails": tabulate(
        lambda df, t: 2 * stats.t.sf(t, df), degrees, [0, 1e-4, 0.7, 2, 6, 35]
    ),
    "StudentCriticalValue": tabulate(
        lambda df, a: stats.t.isf(a / 2, df), degrees, [0.9, 0.05, 1e-3, 1e-7]
    ),
}
lines = [f"{json.dumps(name)}: {json.dumps(rows)}" for name, rows in tables.items()]
Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
