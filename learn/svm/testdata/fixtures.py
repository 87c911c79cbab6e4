"""Writes fixtures.json: what scikit-learn's SVR and SVC give on seeded synthetic data."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.svm import SVC, SVR

HELD = 25


def case(name: str, data: tuple[Any, Any], *fits: dict[str, Any]) -> dict[str, Any]:
    """Fits all but the last rows, to a tolerance that leaves the exact optimum."""
    x, y = data[0].round(3), data[1].round(3)
    classes = int(y.max()) + 1 if y.dtype.kind == "i" else 0
    results = []
    for fit in fits:
        model = (
            SVC(tol=1e-9, decision_function_shape="ovo", **fit) if classes else SVR(tol=1e-9, **fit)
        )
        predicted = model.fit(x[:-HELD], y[:-HELD]).predict(x[-HELD:])
        values = model.decision_function(x[-HELD:]) if classes else predicted
        if classes == 2:
            values = -values  # With two classes alone, scikit-learn's sign favours the second.
        results.append(
            {
                "Linear": fit.get("kernel") == "linear",
                "Gamma": fit.get("gamma", 0),
                "C": model.C,
                "Epsilon": model.epsilon,
                "Weights": model.class_weight_.tolist() if classes else None,
                "Balanced": fit.get("class_weight") == "balanced",
                "Predicted": predicted.round(5).tolist(),
                "Values": values.reshape(HELD, -1).round(5).tolist(),
            }
        )
    return {"Name": name, "Classes": classes, "X": x.tolist(), "Y": y.tolist(), "Fits": results}


def main() -> None:
    rng = np.random.default_rng(1)
    line = rng.uniform(-3, 3, (65, 1))
    plane, height = datasets.make_regression(85, 4, noise=20, random_state=2)
    cases = [
        case(
            "sinc",
            (line + 1000, np.sinc(line[:, 0]) + rng.normal(0, 0.1, 65)),
            {},
            {"C": 100, "gamma": 2, "epsilon": 0.01},
            {"C": 0.01, "gamma": 1000, "epsilon": 0},
            {"epsilon": 5},
        ),
        case(
            "friedman",
            datasets.make_friedman1(165, 5, noise=1, random_state=1),
            {"C": 30, "epsilon": 0.5},
        ),
        case("plane", (plane, height / 100), {"kernel": "linear"}, {"C": 10, "gamma": 0.01}),
        case(
            "moons",
            datasets.make_moons(175, noise=0.25, random_state=3),
            {},
            {"C": 50, "gamma": 3},
            {"C": 0.001},
            {"kernel": "linear", "C": 5},
            {"class_weight": {0: 0.3, 1: 4}},
        ),
        case(
            "four classes",
            datasets.make_classification(
                145,
                5,
                n_informative=4,
                n_redundant=0,
                n_classes=4,
                weights=[0.5, 0.25, 0.15],
                random_state=4,
            ),
            {"C": 3},
            {"class_weight": "balanced"},
            {"kernel": "linear"},
        ),
    ]
    lines = ",\n".join(json.dumps(c, separators=(",", ":")) for c in cases)
    Path(__file__).with_suffix(".json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
