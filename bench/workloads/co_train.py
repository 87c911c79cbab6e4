"""One edited co-training run of two S3VMs on well F-12. The oil paper's search makes 300."""

import hashlib
import io
import math
import os
import re
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

import datasets
from datasets import Array
from workload import BENCH, Job, Size, Stopwatch, Workload

FEATURES = ["DT", "GR", "NPHI", "RD", "RHOB", "ROP5_RM", "RS", "RT"]
VIEWS = [slice(0, None, 2), slice(1, None, 2)]
LABELLED, ROUNDS, SHARE, K, STEPS = 60, 5, 0.08, 10, 10
C, GAMMA = 3, 1  # The middle of the ranges in configs/oil.yaml.


def fetch_file(url: str, sha256: str) -> bytes:
    """Return a file from the folder ASSAY_DATA, or else from its address."""
    folder = os.environ.get("ASSAY_DATA")
    for path in Path(folder).glob("*") if folder else []:
        if path.is_file() and hashlib.sha256(data := path.read_bytes()).hexdigest() == sha256:
            return data
    if os.environ.get("ASSAY_OFFLINE") == "1":
        raise FileNotFoundError(f"put {url} in the folder ASSAY_DATA")
    with urllib.request.urlopen(url, timeout=60) as response:
        data = response.read()
    if hashlib.sha256(data).hexdigest() != sha256:
        raise ValueError(f"{url} has another checksum than {sha256}")
    return data


def read_las(data: bytes) -> pd.DataFrame:
    header, _, rows = data.decode("latin-1").partition("\n~A")
    names = re.findall(r"^(\w+) *\.", header.split("\n~C")[1].split("\n~")[0], re.MULTILINE)
    return pd.read_csv(io.StringIO(rows), sep=r"\s+", names=names, na_values=[-999.25])


def load_well() -> pd.DataFrame:
    """Return F-12's complete rows, from the first two files that configs/oil.yaml names."""
    config = (BENCH.parent / "configs" / "oil.yaml").read_text(encoding="utf-8")
    sources = re.findall(r"url: (\S+)\s+sha256: (\w+)", config)[:2]
    logs, interpretation = (read_las(fetch_file(*source)) for source in sources)
    rows = pd.merge_asof(interpretation, logs, on="DEPTH", tolerance=0.01, direction="nearest")
    rows = rows.dropna(subset=[*FEATURES, "SAND_FLAG", "SW"])
    rows[["RD", "RS", "RT"]] = np.log10(rows[["RD", "RS", "RT"]])
    return rows.assign(y=(rows.SAND_FLAG >= 0.5) & (rows.SW < 0.5))


def prepare(size: Size) -> Job:
    """The file has the labelled rows, the pool with blank labels, and then the test rows."""
    step = max(1, round(1 / size.scale))

    def write(path: Path) -> None:
        rows = load_well()[::step]
        test = rows.DEPTH // 10 % 2 == 1
        train = rows[~test].sample(frac=1, random_state=1)
        rows, number = pd.concat([train, rows[test]]), np.arange(len(rows))
        low, high = train[FEATURES].min(), train[FEATURES].max()
        x = (rows[FEATURES] - low) / (high - low)
        hidden = (number >= min(LABELLED, len(train) // 2)) & (number < len(train))
        y = pa.array(rows.y.to_numpy(dtype=int), mask=hidden)
        datasets.write_csv(path, {name: x[name].to_numpy() for name in FEATURES} | {"y": y})

    data = datasets.ensure_file(f"f12-every-{step}.csv", write)
    blank = np.flatnonzero(pd.read_csv(data).y.isna())
    costs = f"c: {C}, gamma: {GAMMA}"
    stages = f"""  model:
    use: co-train
    method: edited
    learners: {{use: s3vm, steps: {STEPS}, {costs}}}
    final: {{use: svc, {costs}}}
    features: {[FEATURES[view] for view in VIEWS]}
    rounds: {ROUNDS}
    share: {SHARE}
    k: {K}
    guard: false
  score: {{use: evaluate}}
"""
    # A split's size does not count the rows with a blank target.
    return Job(datasets.load_and_split(data, int(blank[0])) + stages, data, int(blank[-1]) + 1)


def fit_s3vm(x: Array, y: Array, pool: Array) -> Array:
    """Return the pool's decision values under Joachims' machine. y holds 0 and 1.

    It takes assay's shortcuts where scikit-learn can: one kernel matrix, all pairs swapped
    at once, and a loose tolerance before the last step. libsvm cannot start from a solution.
    """
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    n, kernel = len(y), rbf_kernel(np.vstack([x, pool]), gamma=GAMMA)

    def fit(labels: Array, weights: Array | None, tol: float) -> Array:
        m = len(labels)
        svc = SVC(kernel="precomputed", C=C, tol=tol).fit(kernel[:m, :m], labels, weights)
        return svc.dual_coef_[0] @ kernel[svc.support_, n:] + svc.intercept_[0]

    values, guess = fit(y, None, 1e-3), np.zeros(len(pool))
    guess[np.argsort(-values)[: round(y.mean() * len(pool))]] = 1
    for step in range(1, STEPS + 1):
        weights = np.r_[np.ones(n), np.full(len(pool), 2.0 ** (step - STEPS))]
        tol = 1e-3 if step == STEPS else 1e-2
        for _ in range(1000):
            values = fit(np.r_[y, guess], weights, tol)
            order = np.argsort(values)
            ones = order[((guess == 1) & (values < 1))[order]]
            zeros = order[((guess == 0) & (values > -1))[order]][::-1]
            m = min(len(ones), len(zeros))
            pairs = np.count_nonzero(values[zeros[:m]] - values[ones[:m]] > tol)
            if pairs == 0:
                break
            guess[ones[:pairs]], guess[zeros[:pairs]] = 0, 1
    return values


def select_most_confident(rank: Array, classes: Array, quota: int, prior: Array) -> Array:
    """Return the highest rows in the ratio of the prior. Places left over go to any class."""
    order, ones = np.argsort(-rank), round(quota * prior[1])
    taken = np.r_[order[classes[order] == 0][: quota - ones], order[classes[order] == 1][:ones]]
    return np.r_[taken, order[~np.isin(order, taken)][: quota - len(taken)]]


def co_train(x: Array, y: Array, pool: Array, each: Callable[..., Any]) -> tuple[Array, Array]:
    """Return the rows of the pool that get a label, and their labels. `each` is a `map`."""
    from sklearn.neighbors import NearestNeighbors

    n, prior = len(y), np.array([1 - y.mean(), y.mean()])
    quota, everything = math.ceil(SHARE * len(pool)), np.vstack([x, pool])
    graphs = [NearestNeighbors(n_neighbors=K).fit(everything[:, v]).kneighbors() for v in VIEWS]
    # The labels that each view has been given, and their union. -1 is none.
    given, union = np.full((2, len(pool)), -1), np.full(len(pool), -1)

    def propose_labels(i: int) -> tuple[Array, Array, Array]:
        view, own, rest = VIEWS[i], given[i] >= 0, np.flatnonzero(union < 0)
        rows, labels = np.vstack([x, pool[own]])[:, view], np.r_[y, given[i, own]]
        says = (fit_s3vm(rows, labels, pool[rest, view]) > 0).astype(int)
        beliefs = np.r_[y, np.where(own, given[i], given[1 - i])]
        beliefs[n + rest] = says
        distance, neighbours = (part[n + rest] for part in graphs[i])
        w, p = 1 / (1 + distance), prior[says]
        cut = (w * (beliefs[neighbours] != says[:, None])).sum(axis=1)
        rank = ((1 - p) * w.sum(axis=1) - cut) / np.sqrt(p * (1 - p) * (w * w).sum(axis=1))
        taken = select_most_confident(rank, says, quota, prior)
        return rest[taken], says[taken], rank[taken]

    sure = np.full(len(pool), -np.inf)
    for _ in range(ROUNDS):
        for i, (rows, labels, rank) in enumerate(list(each(propose_labels, range(2)))):
            given[1 - i, rows], surer = labels, rank > sure[rows]
            union[rows[surer]], sure[rows[surer]] = labels[surer], rank[surer]
    return pool[union >= 0], union[union >= 0]


def scikit_learn(job: Job, watch: Stopwatch) -> float:
    """A thread for each view, since libsvm releases the GIL."""
    import sklearn.neighbors
    import sklearn.svm
    from threadpoolctl import threadpool_limits

    def skip_validation() -> None:  # The setting is each thread's own.
        sklearn.set_config(assume_finite=True, skip_parameter_validation=True)

    with threadpool_limits(1), watch, ThreadPoolExecutor(2, initializer=skip_validation) as threads:
        x, y, x_test, y_test = datasets.read_split(job)
        known = ~np.isnan(y)
        rows, labels = co_train(x[known], y[known], x[~known], threads.map)
        final = sklearn.svm.SVC(C=C, gamma=GAMMA)
        final.fit(np.vstack([x[known], rows]), np.r_[y[known], labels])
        return float(final.score(x_test, y_test))


CO_TRAIN = Workload(
    "co-train", prepare, "score.accuracy", target=5, peers={"scikit-learn": scikit_learn}
)
