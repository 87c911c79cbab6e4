"""Writes oracle.json: scikit-learn's gradients and Adam steps, and a ridge readout, on seeded data.

The features and the regression target are standardized already.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import scale

ROWS, L2 = 100, 0.01

rng = np.random.default_rng(1)
x = scale(rng.normal(size=(ROWS, 3)))
quantity = scale(np.sin(x[:, 0]) + x[:, 1] * x[:, 2])


def flatten_parameters(model: Any) -> Any:
    """Returns all weights, with the output layer's transposed, then all biases."""
    return np.concatenate(
        [a.ravel() for a in [*model.coefs_[:-1], model.coefs_[-1].T, *model.intercepts_]]
    )


def make_case(activation: str, class_count: int) -> dict[str, object]:
    y = np.argsort(np.argsort(quantity)) * class_count // ROWS if class_count else quantity
    model = (MLPClassifier if class_count else MLPRegressor)(
        hidden_layer_sizes=(5, 4),
        activation=activation.replace("sigmoid", "logistic"),
        alpha=L2 * ROWS,
        batch_size=ROWS,
        learning_rate_init=0.01,
        random_state=0,
    )
    if class_count:
        model.partial_fit(x, y, classes=range(class_count))
    else:
        model.partial_fit(x, y)
    start = flatten_parameters(model)
    del model._optimizer  # Adam starts again from these weights.
    for _ in range(10):
        model.partial_fit(x, y)
    return {
        "activation": activation,
        "classCount": class_count,
        "y": y.tolist(),
        "start": start.tolist(),
        "losses": model.loss_curve_[1:],
        "end": flatten_parameters(model).tolist(),
    }


weights, bias = rng.normal(size=(3, 8)), rng.normal(size=8)
hidden = expit(x @ weights + bias)
oracle = {
    "x": x.tolist(),
    "cases": [make_case("relu", 0), make_case("tanh", 3), make_case("sigmoid", 0)],
    "elm": {
        "weights": weights.tolist(),
        "bias": bias.tolist(),
        "predicted": Ridge(L2 * ROWS).fit(hidden, quantity).predict(hidden).tolist(),
    },
}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
