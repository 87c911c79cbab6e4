"""Writes spreading.json: scikit-learn's LabelSpreading on the symmetric neighbour graph."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

NEIGHBOR_COUNT, ALPHA, LABELLED_COUNT = 5, 0.9, 9


def compute_affinity(
    rows: NDArray[np.float64], queries: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return A + A^T for the training rows, or each query's neighbours among them."""
    search = NearestNeighbors(n_neighbors=NEIGHBOR_COUNT).fit(rows)
    if queries is rows:
        adjacency = search.kneighbors_graph().toarray()
        return np.asarray(adjacency + adjacency.T)
    return np.asarray(search.kneighbors_graph(queries).toarray().T)


def main() -> None:
    """Fit three overlapping classes, and predict new rows."""
    classes = np.arange(80) % 3
    x = (np.random.default_rng(1).normal(size=(80, 3)) + 1.5 * np.eye(3)[classes]).round(3)
    labels = np.where(np.arange(60) < LABELLED_COUNT, classes[:60], -1)
    model = LabelSpreading(kernel=compute_affinity, alpha=ALPHA, max_iter=10_000, tol=1e-12)
    model.fit(x[:60], labels)
    fixture = {
        "K": NEIGHBOR_COUNT,
        "Alpha": ALPHA,
        "X": x[:60].tolist(),
        "Y": classes[:LABELLED_COUNT].tolist(),
        "Probabilities": model.label_distributions_.round(9).tolist(),
        "NewX": x[60:].tolist(),
        "NewProbabilities": model.predict_proba(x[60:]).round(9).tolist(),
    }
    Path(__file__).with_name("spreading.json").write_text(json.dumps(fixture) + "\n")


if __name__ == "__main__":
    main()
