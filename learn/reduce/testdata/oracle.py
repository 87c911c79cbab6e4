"""Writes oracle.json: Spearman's correlation from SciPy, and reducts by brute force."""

import json
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr


def reduct(x: np.ndarray, y: np.ndarray, radius: float) -> tuple[list[int], float]:
    def left(columns: list[int]) -> tuple[int, int]:
        clash = (cdist(x[:, columns], x[:, columns]) <= radius) & (y[:, None] != y)
        return int(clash.any(axis=1).sum()), int(clash.sum())

    every = list(range(x.shape[1]))
    goal = left(every)[0]
    chosen: list[int] = []
    while not chosen or left(chosen)[0] > goal:
        chosen.append(min((j for j in every if j not in chosen), key=lambda j: left([*chosen, j])))
    for j in list(chosen):
        fewer = [k for k in chosen if k != j]
        if fewer and left(fewer)[0] <= goal:
            chosen = fewer
    return chosen, 1 - goal / len(y)


def main() -> None:
    rng = np.random.default_rng(2)
    cases = []
    for i in range(8):
        x = rng.integers(0, 21, (70, 8)) / 20
        y = np.digitize(
            x[:, 2] + x[:, 5] + rng.normal(0, 0.15, len(x)), [0.8, 1.2] if i % 2 else [1]
        )
        radius = 0.131 + 0.06 * i
        columns, share = reduct(x, y, radius)
        rho = [spearmanr(column, y).statistic for column in x.T]
        cases.append(
            {
                "X": x.tolist(),
                "Y": y.tolist(),
                "Radius": radius,
                "Reduct": columns,
                "Share": share,
                "Rho": rho,
            }
        )
    Path(__file__).with_name("oracle.json").write_text(
        json.dumps(cases, separators=(",", ":")) + "\n"
    )


if __name__ == "__main__":
    main()
