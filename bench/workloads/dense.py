"""Linear, kernel and neural learners, and the projections."""

import importlib
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

import datasets
from workload import Job, Peer, Size, Stopwatch, Workload

Factory: TypeAlias = Callable[[Callable[[str], Any], Job], Any]
"""Builds an estimator, given a function that imports a class such as `svm.SVC`."""

PENALTIES = 2.0 ** np.arange(6, -29, -2)
"""The candidates for `l2` that assay tries."""


def _make_peer(package: str, factory: Factory) -> Peer:
    def import_class(path: str) -> Any:
        module, name = path.split(".")
        return getattr(importlib.import_module(f"{package}.{module}"), name)

    def score(job: Job, watch: Stopwatch) -> float:
        model = factory(import_class, job)
        with watch:
            x, y, x_test, y_test = datasets.read_split(job)
            return float(model.fit(x, y).score(x_test, y_test))

    return score


def _make_workload(
    name: str,
    stages: str,
    shape: tuple[int, int],
    metric: str,
    factory: Factory,
    has_intelex: bool = False,
) -> Workload:
    def prepare(size: Size) -> Job:
        train, columns = size.rows(shape[0]), size.columns(shape[1])
        rows = train + size.rows(shape[0] // 4)
        if metric == "r2":
            data = datasets.make_regression_file(rows, columns)
        else:
            data = datasets.make_classification_file(rows, columns, datasets.SKEWED)
        config = f"  {stages}\n  score: {{use: evaluate, metrics: [{metric}]}}\n"
        return Job(datasets.load_and_split(data, train) + config, data, train)

    peers = {"scikit-learn": _make_peer("sklearn", factory)}
    if has_intelex:
        peers["scikit-learn-intelex"] = _make_peer("sklearnex", factory)
    return Workload(name, prepare, f"score.{metric}", target=3, peers=peers)


def _append_lda(projection: Any) -> Any:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.pipeline import make_pipeline

    return make_pipeline(projection, LinearDiscriminantAnalysis("lsqr"))


def _make_elm(load: Callable[[str], Any], job: Job) -> Any:
    from scipy.special import expit
    from sklearn.pipeline import make_pipeline

    def compute_hidden(x: datasets.Array) -> Any:
        rng = np.random.default_rng(1)
        weights = rng.normal(size=(x.shape[1], 200)) / np.sqrt(x.shape[1])
        return expit(x @ weights + rng.normal(size=200))

    hidden = load("preprocessing.FunctionTransformer")(compute_hidden)
    return make_pipeline(hidden, load("linear_model.RidgeCV")(job.train * PENALTIES))


def _make_gaussian_process(load: Callable[[str], Any], job: Job) -> Any:
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    with job.data.open() as lines:
        columns = next(lines).count(",")
    kernel = ConstantKernel() * Matern(np.full(columns, columns**0.5), nu=2.5) + WhiteKernel(0.1)
    return load("gaussian_process.GaussianProcessRegressor")(kernel)


LINEAR = _make_workload(
    "linear-regression",
    "model: linear-regression",
    (100_000, 50),
    "r2",
    lambda load, job: load("linear_model.RidgeCV")(job.train * PENALTIES),
)
LASSO = _make_workload(
    "lasso",
    "model: {use: linear-regression, l1: 0.01}",
    (100_000, 50),
    "r2",
    lambda load, _: load("linear_model.Lasso")(0.01),
    has_intelex=True,
)
LOGISTIC = _make_workload(
    "logistic-regression",
    "model: logistic-regression",
    (100_000, 50),
    "accuracy",
    lambda load, _: load("linear_model.LogisticRegression")(max_iter=1000),
    has_intelex=True,
)
LDA = _make_workload(
    "lda",
    "model: lda",
    (100_000, 50),
    "accuracy",
    lambda load, _: load("discriminant_analysis.LinearDiscriminantAnalysis")("lsqr", "auto"),
)
PLS = _make_workload(
    "pls",
    "model: {use: pls, components: 10}",
    (20_000, 250),
    "r2",
    lambda load, _: load("cross_decomposition.PLSRegression")(10),
)
KERNEL_RIDGE = _make_workload(
    "kernel-ridge",
    "model: {use: kernel-ridge, gamma: 0.03, l2: 0.1}",
    (5_000, 20),
    "r2",
    lambda load, _: load("kernel_ridge.KernelRidge")(0.1, kernel="rbf", gamma=0.03),
)
GAUSSIAN_PROCESS = _make_workload(
    "gaussian-process", "model: gaussian-process", (800, 8), "r2", _make_gaussian_process
)
ELM = _make_workload("elm", "model: elm", (40_000, 8), "r2", _make_elm)
MLP = _make_workload(
    "mlp",
    "model: {use: mlp, epochs: 20, batch: 200, l2: 0.00005, early_stopping: 0}",
    (20_000, 20),
    "accuracy",
    lambda load, _: load("neural_network.MLPClassifier")(
        alpha=0.01, learning_rate_init=0.003, max_iter=20, random_state=1
    ),
)
PCA = _make_workload(
    "pca",
    "pca: {use: pca, components: 10}\n  model: {use: lda, shrinkage: 0}",
    (2_000, 2_000),
    "accuracy",
    lambda load, _: _append_lda(load("decomposition.PCA")(10)),
    has_intelex=True,
)
KERNEL_PCA = _make_workload(
    "kernel-pca",
    "kpca: {use: kernel-pca, gamma: 0.03}\n  model: {use: lda, shrinkage: 0}",
    (3_000, 20),
    "accuracy",
    lambda load, _: _append_lda(
        load("decomposition.KernelPCA")(10, kernel="rbf", gamma=0.03, eigen_solver="arpack")
    ),
)
