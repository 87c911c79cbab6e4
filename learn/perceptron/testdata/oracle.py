"""Writes separable.json: small problems, many of them degenerate, as SciPy's HiGHS decides them."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import linprog


def separable(x: np.ndarray, y: np.ndarray) -> bool:
    rows = np.c_[x, np.ones(len(x))]
    for label in np.unique(y):
        signed = rows * np.where(y == label, 1, -1)[:, None]
        result = linprog(
            np.zeros(rows.shape[1]), A_ub=-signed, b_ub=-np.ones(len(x)), bounds=(None, None)
        )
        assert result.status in (0, 2)
        if result.status == 2:
            return False
    return True


def main() -> None:
    rng = np.random.default_rng(1)
    cases = []
    for i in range(90):
        d, classes = int(rng.integers(1, 6)), int(rng.integers(2, 4))
        n = int(rng.integers(classes, 3 * d + 4))
        # Small whole numbers give repeated rows, and rows that lie on a common face.
        x = rng.integers(0, 3 if i % 2 else 100, (n, d))
        if i % 3 == 0:
            x = np.c_[x, 2 * x[:, 0], np.full(n, 7)]
        y = np.arange(n) % classes
        cases.append(
            {"X": x.tolist(), "Y": y.tolist(), "Classes": classes, "Separable": separable(x, y)}
        )
    Path(__file__).with_name("separable.json").write_text(
        json.dumps(cases, separators=(",", ":")) + "\n"
    )


if __name__ == "__main__":
    main()
