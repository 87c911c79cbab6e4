"""Writes oracle.json: the rows that imbalanced-learn removes as Tomek links."""

import json
from pathlib import Path

import numpy as np
from imblearn.under_sampling import TomekLinks


def case(rows: int, columns: int, shares: list[float], strategy: str) -> dict[str, object]:
    rng = np.random.default_rng(rows)
    y = rng.choice(len(shares), rows, p=shares)
    x = (rng.standard_normal((rows, columns)) + 0.4 * y[:, None]).round(4)
    nearest = np.sort(np.linalg.norm(x[:, None] - x, axis=2))
    assert np.diff(nearest[:, :3]).min() > 1e-9, "the fixture must have no ties"
    links = TomekLinks(sampling_strategy=strategy)
    links.fit_resample(x, y)
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "classes": len(shares),
        "majority": strategy == "majority",
        "removed": np.setdiff1d(np.arange(rows), links.sample_indices_).tolist(),
    }


cases = [
    case(150, 2, [0.5, 0.3, 0.2], "all"),
    case(120, 9, [0.4, 0.3, 0.2, 0.1], "all"),
    case(110, 6, [0.3, 0.7], "majority"),
]
text = json.dumps(cases, separators=(",", ":"))
Path(__file__).with_suffix(".json").write_text(text + "\n")
