"""Writes oracle.json: scikit-learn's Gaussian process on seeded data.

The features and the target are standardized already. A large constant kernel stands for the
unknown mean.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.preprocessing import scale

rng = np.random.default_rng(1)
x, test = scale(rng.normal(size=(80, 3))), 1.5 * rng.normal(size=(5, 3))
y = scale(np.sin(2 * x[:, 0]) + np.sin(x[:, 1]) + np.cos(0.7 * x[:, 2]) + 0.1 * rng.normal(size=80))
cases = []
for kind, smoothness in {"rbf": np.inf, "matern32": 1.5, "matern52": 2.5}.items():
    kernel = ConstantKernel() * Matern(np.ones(3), nu=smoothness) + WhiteKernel(0.1)
    fitted = GaussianProcessRegressor(kernel).fit(x, y).kernel_
    model = GaussianProcessRegressor(fitted + ConstantKernel(1e6), optimizer=None).fit(x, y)
    mean, deviation = model.predict(test, return_std=True)
    variance = fitted.k1.k1.constant_value
    cases.append(
        {
            "kind": kind,
            "factors": (1 / fitted.k1.k2.length_scale).tolist(),
            "variance": variance,
            "noise": fitted.k2.noise_level / variance,
            "mean": mean.tolist(),
            "deviation": deviation.tolist(),
        }
    )
oracle = {"x": x.tolist(), "y": y.tolist(), "test": test.tolist(), "cases": cases}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
