"""Writes oracle.json: scikit-learn's neighbours and predictions on seeded rows."""

import json
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor


def case(columns: int, k: int, classes: int, weights: str) -> dict[str, object]:
    rng = np.random.default_rng(columns)
    x = rng.standard_normal((70, columns)).round(3)
    queries = rng.standard_normal((30, columns)).round(3)
    queries[0] = x[7]  # At distance zero, weights follow a rule of their own.
    nearest = np.sort(np.linalg.norm(queries[:, None] - x, axis=2))
    assert np.diff(nearest[:, : k + 1]).min() > 1e-9, "the fixture must have no ties"
    y = rng.integers(classes, size=len(x)) if classes else rng.random(len(x)).round(3)
    kind = KNeighborsClassifier if classes else KNeighborsRegressor
    model = kind(k, weights=weights, algorithm="kd_tree").fit(x, y)
    distance, index = model.kneighbors(queries)
    shares = model.predict_proba(queries) if classes else np.empty(0)
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "queries": queries.tolist(),
        "k": k,
        "classes": classes,
        "byDistance": weights == "distance",
        "index": index.ravel().tolist(),
        "distance": distance.ravel().round(12).tolist(),
        "predicted": model.predict(queries).round(12).tolist(),
        "confidence": shares.ravel().round(12).tolist(),
    }


cases = [
    case(2, 4, 3, "uniform"),  # An even k ties many votes.
    case(9, 5, 4, "distance"),
    case(7, 5, 0, "uniform"),
    case(3, 3, 0, "distance"),
]
text = json.dumps(cases, separators=(",", ":"))
Path(__file__).with_suffix(".json").write_text(text + "\n")
