"""The gas paper's 90 searches under its own protocol: 1.08 million fits of 20 rows."""

import multiprocessing
from collections.abc import Callable

import numpy as np

from datasets import Array
from workload import BENCH, Job, Size, Stopwatch, Workload

TRAIN, PARTICLES, ITERATIONS = 20, 40, 300
LOW, HIGH = np.array([2**-10, 2**-10, 1e-4]), np.array([2**10, 2**10, 1])
EPSILON_SVR = 3


def prepare(size: Size) -> Job:
    """The `paper` half of configs/gas.yaml. The scale applies to the repeats."""
    data = BENCH.parent / "data" / "jiulishan.csv"
    config = f"""repeats: {size.rows(30)}
stages:
  data:  {{use: load, path: '{data}', target: gas_content, id: sample}}
  split: {{use: split, by: position, train: {TRAIN}}}
  scale: {{use: normalize, range: [-1, 1], target: true, fit_on: all}}
  pca:   {{use: pca, variance: 0.90, fit_on: all}}
  model:
    use: tune
    learner: {{use: svr}}
    search: {{use: ahpso, particles: {PARTICLES}, iterations: {ITERATIONS}}}
    space:
      c:       {{min: 2^-10, max: 2^10, scale: linear}}
      gamma:   {{min: 2^-10, max: 2^10, scale: linear}}
      epsilon: {{min: 1e-4, max: 1, scale: linear}}
    metric: rmse
    score_on: test
  score: {{use: evaluate}}
matrix:
  method:
    PSO-SVR:       {{pca.skip: true, model.search.use: pso}}
    PCA-PSO-SVR:   {{model.search.use: pso}}
    PCA-AHPSO-SVR: {{}}
"""
    return Job(config, data, TRAIN)


def run_swarm(error: Callable[[list[float]], float], adaptive: bool, seed: int) -> list[float]:
    """Return the best point that PSO or AHPSO finds. The swarm moves as whole arrays."""
    rng, span = np.random.default_rng(seed), HIGH - LOW
    x = LOW + span * rng.random((PARTICLES, 3))
    speed, f = np.zeros_like(x), np.array([error(p) for p in x.tolist()])
    best, best_f = x.copy(), f.copy()
    for _ in range(ITERATIONS - 1):
        inertia = np.full(PARTICLES, 0.8)
        if adaptive:
            inertia = 0.4 + 0.5 * np.minimum((f - f.min()) / max(f.mean() - f.min(), 1e-300), 1)
        own, social = 1.49445 * rng.random((2, PARTICLES, 3))
        speed = inertia[:, None] * speed + own * (best - x) + social * (best[best_f.argmin()] - x)
        speed = speed.clip(-0.2 * span, 0.2 * span)
        x = (x + speed).clip(LOW, HIGH)
        if adaptive:
            rows = np.flatnonzero(rng.random(PARTICLES) < 0.2)
            axes = rng.integers(3, size=len(rows))
            x[rows, axes] = LOW[axes] + span[axes] * rng.random(len(rows))
        f = np.array([error(p) for p in x.tolist()])
        better = f < best_f
        best[better], best_f[better] = x[better], f[better]
    return best[best_f.argmin()].tolist()


def run_trial(x: Array, gas: Array, adaptive: bool, seed: int) -> float:
    """Return the FMA of one search, which is scored on the test rows."""
    from sklearn.svm import _libsvm

    _libsvm.set_verbosity_wrap(0)
    y = scale_to_range(gas)
    x_train, y_train, x_test, y_test = x[:TRAIN], y[:TRAIN], x[TRAIN:], y[TRAIN:]

    def compute_residuals(point: list[float]) -> Array:
        c, gamma, epsilon = point
        fit = _libsvm.fit(x_train, y_train, EPSILON_SVR, gamma=gamma, C=c, epsilon=epsilon)
        return _libsvm.predict(x_test, *fit[:7], EPSILON_SVR, gamma=gamma) - y_test

    def rmse(point: list[float]) -> float:
        r = compute_residuals(point)
        return (r.dot(r) / len(r)) ** 0.5

    errors = compute_residuals(run_swarm(rmse, adaptive, seed)) * np.ptp(gas) / 2
    return 1 - float(np.mean(np.abs(errors) / gas[TRAIN:]))


def scale_to_range(values: Array) -> Array:
    """Scale each column to [-1, 1]."""
    return 2 * (values - values.min(axis=0)) / np.ptp(values, axis=0) - 1


def libsvm(job: Job, watch: Stopwatch) -> float:
    """A forked process for each core, so that none of them imports anything."""
    import joblib
    import sklearn.svm  # noqa: F401

    repeats = int(job.config.split()[1])
    with watch, multiprocessing.get_context("fork").Pool(joblib.cpu_count()) as pool:
        table = np.loadtxt(job.data, delimiter=",", skiprows=1)
        gas, x = table[:, 1], scale_to_range(table[:, 2:])
        u, s, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
        kept = int(np.searchsorted(np.cumsum(s**2) / np.sum(s**2), 0.90)) + 1
        components = np.ascontiguousarray((u * s)[:, :kept])
        methods = [(components, True), (components, False), (np.ascontiguousarray(x), False)]
        trials = [(m, gas, adaptive, seed) for m, adaptive in methods for seed in range(repeats)]
        return float(np.mean(pool.starmap(run_trial, trials, chunksize=1)))


GAS = Workload("gas", prepare, "score.fma", target=20, peers={"libsvm binding": libsvm})
