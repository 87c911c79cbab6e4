"""Writes cutedge.json: the cut-edge confidence of each unlabelled row, by brute force."""

import json
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import norm


def main() -> None:
    rng = np.random.default_rng(3)
    labelled, k = 10, 6
    x = rng.normal(size=(40, 4)).round(3)
    y = (np.arange(labelled) < 3).astype(int)
    prior = np.bincount(y) / labelled
    confidences = []
    for view in (x[:, :2], x[:, 2:]):
        # The learner of the test names class 1 where its first column is positive.
        labels = np.r_[y, view[labelled:, 0] > 0].astype(int)
        distance = cdist(view, view) + np.diag(np.full(len(x), np.inf))
        near = distance.argsort(axis=1)[:, :k]
        w = 1 / (1 + np.take_along_axis(distance, near, axis=1))
        p = prior[labels]
        cut = (w * (labels[near] != labels[:, None])).sum(axis=1)
        z = (cut - (1 - p) * w.sum(axis=1)) / np.sqrt(p * (1 - p) * (w**2).sum(axis=1))
        confidences.append(norm.sf(z)[labelled:].tolist())
    case = {"X": x.tolist(), "Y": y.tolist(), "K": k, "Confidence": confidences}
    Path(__file__).with_name("cutedge.json").write_text(
        json.dumps(case, separators=(",", ":")) + "\n"
    )


if __name__ == "__main__":
    main()
