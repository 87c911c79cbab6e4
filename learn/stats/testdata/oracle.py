"""Writes oracle.json: SciPy's t statistics for seeded samples."""

import json
from pathlib import Path

import numpy as np
from scipy import stats


def make_case(n: int, shift: float, ratio: float) -> dict[str, object]:
    rng = np.random.default_rng(n)
    a = rng.normal(0.8 + shift, 0.02, n).round(5)
    b = rng.normal(0.8, 0.05, n + 3).round(5)
    differences = a - b[:n]
    # Nadeau and Bengio's correction is this factor on the standard error.
    factor = np.sqrt(1 + n * ratio)
    paired = stats.ttest_rel(a, b[:n])
    welch = stats.ttest_ind(a, b, equal_var=False)
    mean = differences.mean()
    return {
        "a": a.tolist(),
        "b": b.tolist(),
        "ratio": ratio,
        "summary": [
            a.mean(),
            a.std(ddof=1),
            *stats.t.interval(0.95, n - 1, a.mean(), stats.sem(a) * factor),
        ],
        "paired": [
            mean,
            *(mean + (end - mean) * factor for end in paired.confidence_interval()),
            2 * stats.t.sf(abs(paired.statistic) / factor, n - 1),
        ],
        "welch": [a.mean() - b.mean(), *welch.confidence_interval(), welch.pvalue],
    }


cases = [
    make_case(2, 0.0, 0.0),
    make_case(3, 0.1, 0.0),
    make_case(5, -0.02, 0.25),
    make_case(10, 0.03, 1 / 9),
    make_case(30, 0.4, 0.0),
]
Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
