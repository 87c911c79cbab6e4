"""Writes scaling.json: scikit-learn's scalers and PCA on seeded data.

Each is fitted on all rows but the last three, and applied to all.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA, KernelPCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)


def make_case(
    seed: int, rows: int, columns: int, offset: float, constant: bool
) -> dict[str, object]:
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns)) + offset).round(3)
    if constant:
        x[:-3, 1] = 0.1
    train = x[:-3]
    outputs = {
        "{use: normalize, range: [-1, 3]}": MinMaxScaler((-1, 3)),
        "{use: normalize, method: zscore}": StandardScaler(),
        "{use: normalize, method: robust}": RobustScaler(),
        "{use: pca, components: 2}": PCA(2, svd_solver="full"),
        "{use: pca, variance: 0.9}": PCA(0.9, svd_solver="full"),
    }
    if not constant:
        outputs["{use: kernel-pca, components: 3, gamma: 0.2}"] = make_pipeline(
            StandardScaler(), KernelPCA(3, kernel="rbf", gamma=0.2, eigen_solver="dense")
        )
        outputs["{use: normalize, method: quantile}"] = QuantileTransformer(n_quantiles=len(train))
    if not constant and offset < 100:
        outputs["{use: normalize, method: power}"] = PowerTransformer()
    full = PCA(svd_solver="full").fit(train)
    return {
        "x": x.tolist(),
        "outputs": {
            name: model.fit(train).transform(x).round(10).tolist()
            for name, model in outputs.items()
        },
        "variance": full.explained_variance_.tolist(),
        "share": full.explained_variance_ratio_.tolist(),
    }


cases = [
    make_case(1, 20, 4, 0, False),
    make_case(2, 15, 5, 0, True),
    make_case(3, 8, 9, 0, False),
    make_case(4, 16, 3, 1e5, False),
    make_case(5, 30, 3, 6, False),
    make_case(6, 30, 3, -7, False),
]
Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
