"""Writes dense.json: scikit-learn's predictions for the dense learners, on seeded data.

Each model is fitted on all rows but the last TEST_ROWS, and predicts those.
"""

import json
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics.pairwise import laplacian_kernel, linear_kernel, rbf_kernel
from sklearn.preprocessing import StandardScaler

Array: TypeAlias = NDArray[Any]

TEST_ROWS = 4
# Added to a kernel, this makes the bias unpenalized to within 1e-7.
BIAS_VARIANCE = 1e7


def predict_regressions(z: Array, y: Array, weights: Array) -> dict[str, Array]:
    train, test, n = z[: len(y)], z[len(y) :], len(y)
    deviation = float(np.sqrt(np.cov(y, aweights=weights, bias=True)))
    models = {
        "linear-regression, l2: 0": LinearRegression(),
        "linear-regression, l2: 0.3": Ridge(0.3 * n),
        "linear-regression": RidgeCV(n * 2.0 ** np.arange(6, -29, -2)),
        "linear-regression, l1: 0.05": ElasticNet(0.05, l1_ratio=1, tol=1e-13, max_iter=100_000),
        "linear-regression, l1: 0.05, l2: 0.15": ElasticNet(
            0.2, l1_ratio=0.25, tol=1e-13, max_iter=100_000
        ),
    }
    expected = {
        name: model.fit(train, y / deviation, sample_weight=weights).predict(test) * deviation
        for name, model in models.items()
    }
    kernels = {
        "rbf": rbf_kernel(z, gamma=0.1),
        "laplacian": laplacian_kernel(z, gamma=0.1),
        "linear": 0.1 * linear_kernel(z),
    } | {f"matern{order}2": Matern(np.sqrt(5), nu=order / 2)(z) for order in (1, 3, 5)}
    for name, kernel in kernels.items():
        shifted = kernel + BIAS_VARIANCE
        model = KernelRidge(0.5, kernel="precomputed").fit(
            shifted[:n, :n], y, sample_weight=weights
        )
        expected[f"kernel-ridge, kernel: {name}, gamma: 0.1, l2: 0.5"] = model.predict(
            shifted[n:, :n]
        )
    if np.ptp(weights) == 0:
        expected["pls, components: 3"] = PLSRegression(3).fit(train, y).predict(test)
    return expected


def predict_probabilities(z: Array, y: Array, weights: Array) -> dict[str, Array]:
    train, test, n = z[: len(y)], z[len(y) :], len(y)
    models = {
        "logistic-regression": LogisticRegression(tol=1e-12, max_iter=10_000),
        "logistic-regression, l1: 0.02, l2: 0.06": LogisticRegression(
            C=1 / (0.08 * n),
            l1_ratio=0.25,
            solver="saga",
            tol=1e-12,
            max_iter=100_000,
            random_state=0,
        ),
    }
    expected = {
        name: model.fit(train, y, sample_weight=weights).predict_proba(test)
        for name, model in models.items()
    }
    if np.ptp(weights) == 0:
        # scikit-learn shrinks towards the identity, so it is given unit variances within classes.
        residuals = train - np.array([train[y == label].mean(axis=0) for label in y])
        deviations = residuals.std(axis=0)
        estimate = ledoit_wolf_shrinkage(residuals / deviations)
        for name, shrinkage in {"lda, shrinkage: 0.2": 0.2, "lda": estimate}.items():
            model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage).fit(
                train / deviations, y
            )
            expected[name] = model.predict_proba(test / deviations)
    return expected


def make_case(
    seed: int, rows: int, columns: int, class_count: int, is_weighted: bool
) -> dict[str, object]:
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(rows, columns))
    x = ((latent + latent[:, :1]) * rng.uniform(0.1, 50, columns) + 100).round(3)
    y = (30 * (latent[:, 0] + np.sin(latent[:, 1]) + 0.5 * rng.normal(size=rows))).round(3)
    if class_count:
        y = np.argsort(np.argsort(y)) * class_count // rows
    weights = rng.integers(1, 5, rows) if is_weighted else np.ones(rows)
    n = rows - TEST_ROWS
    normalized = weights[:n] / weights[:n].mean()
    z = StandardScaler().fit(x[:n], sample_weight=normalized).transform(x)
    predict = predict_probabilities if class_count else predict_regressions
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "weights": weights.tolist(),
        "classCount": class_count,
        "expected": {
            name: v.ravel().round(8).tolist() for name, v in predict(z, y[:n], normalized).items()
        },
    }


cases = [
    make_case(1, 40, 5, 0, False),
    make_case(2, 40, 5, 0, True),
    make_case(3, 16, 20, 0, False),
    make_case(4, 40, 5, 2, False),
    make_case(5, 40, 5, 3, True),
    make_case(6, 19, 20, 3, False),
]
Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
