"""Writes ranks.json: SciPy's Friedman and Wilcoxon tests for seeded tables of losses."""

import json
from pathlib import Path

import numpy as np
from scipy import stats


def make_case(seed: int, dataset_count: int, method_count: int, decimals: int) -> dict[str, object]:
    """Few decimals give ties and zero differences."""
    rng = np.random.default_rng(seed)
    losses = (rng.normal(size=(dataset_count, method_count)) + 0.4 * np.arange(method_count)).round(
        decimals
    )
    friedman = stats.friedmanchisquare(*losses.T)
    return {
        "losses": losses.tolist(),
        "ranks": stats.rankdata(losses, axis=1).mean(axis=0).tolist(),
        "friedman": [friedman.statistic, friedman.pvalue],
        "wilcoxon": [
            stats.wilcoxon(losses[:, 0], losses[:, j]).pvalue for j in range(1, method_count)
        ],
    }


cases = [
    make_case(1, 6, 3, 6),
    make_case(2, 12, 5, 0),
    make_case(3, 30, 4, 6),
    make_case(4, 90, 3, 0),
]
Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
