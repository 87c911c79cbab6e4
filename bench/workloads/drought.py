"""One trial of the drought paper, from daily weather to the accuracy of enhanced co-training.

The data have the size of Oregon's: 36 counties and four years, or about 7,000 records.
The two sides draw their labelled rows independently, so their accuracies differ a little.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv

import datasets
from datasets import Array
from workload import Job, Size, Stopwatch, Workload

DAYS, TEST_DAY = 1461, 1095
LENGTHS = [30, 60, 90]
CLASSES, LABELLED, ROUNDS = 5, 0.15, 10
START = np.datetime64("2017-01-01")


def prepare(size: Size) -> Job:
    """Each variable mixes the season, noise and a slow dryness, which sets the weekly class."""
    counties, width = size.rows(36), size.columns(18)

    def write(path: Path) -> None:
        rng = np.random.default_rng(1)
        day, county = np.tile(np.arange(DAYS), counties), np.repeat(np.arange(counties), DAYS)
        periods, phases = rng.uniform(40, 200, (3, counties)), rng.uniform(0, 7, (3, counties))

        def compute_dryness(t: Array) -> Array:
            return np.sin(t / periods[:, county] + phases[:, county]).sum(axis=0)

        causes = np.array(
            [compute_dryness(day), np.sin(day / 58.1), rng.normal(size=counties)[county]]
        )
        weather = rng.normal(rng.normal(size=(width, 3)) * [0.5, 2, 1] @ causes, 2).round(2)
        drought = (
            rng.normal(1.2 + compute_dryness(day - 40), 0.3)
            .round()
            .clip(0, CLASSES - 1)
            .astype(int)
        )
        columns = {
            "county": county,
            "date": START + day,
            **{f"v{j + 1}": values for j, values in enumerate(weather)},
            "drought": np.ma.array(drought, mask=day % 7 != 2),
        }
        datasets.write_csv(path, columns)

    data = datasets.ensure_file(f"drought-{counties}x{width}.csv", write)
    config = f"""stages:
  data:    {{use: load, path: '{data}', target: drought, group: county, order: date}}
  weekly:  {{use: window, days: {LENGTHS}, stats: [mean, max, min, median], at: drought, keep_raw: false}}
  split:   {{use: split, by: time, test_from: {START + TEST_DAY}, labelled: {LABELLED}}}
  scale:   {{use: normalize}}
  select:  {{use: attribute-reduce, method: importance}}
  balance: {{use: smote-tomek}}
  model:   {{use: co-train, method: enhanced, guard: false, learners: [random-forest, knn]}}
  score:   {{use: evaluate, metrics: [accuracy]}}
"""
    return Job(config, data)


def build_records(job: Job) -> tuple[Array, Array, Array]:
    """Return features, classes and days. Only the windows that end on a class are summarised."""
    _, _, *weather, drought = (c.to_numpy() for c in pyarrow.csv.read_csv(job.data).columns)
    day = np.arange(len(drought)) % DAYS
    rows = np.flatnonzero(~np.isnan(drought) & (day >= max(LENGTHS) - 1))
    features = []
    for values in weather:
        for n in LENGTHS:
            # Sorting such short rows is quicker than numpy's median alone.
            w = np.sort(np.lib.stride_tricks.sliding_window_view(values, n)[rows - n + 1])
            features += [w.mean(axis=1), w[:, -1], w[:, 0], (w[:, n // 2 - 1] + w[:, n // 2]) / 2]
    return np.array(features, np.float32).T, drought[rows].astype(int), day[rows]


def fit_enhanced(fit: Callable[..., Any], train: Any, scored: Any, pool: Array) -> list[Any]:
    """Return the rows of the pool, and their classes, that each learner has in the end."""
    given: list[Any] = [(pool[:0], np.zeros(0, int))] * 2
    threshold, share = 0.95, 0.0
    for done in range(ROUNDS):
        forest, knn = models = fit(train, given)
        if done:
            threshold = (
                threshold + share + sum(compute_accuracy(models, *rows) for rows in scored)
            ) / 4
        # As in assay, knn is asked only about the rows that the forest has passed.
        a = forest.predict_proba(pool)
        passed = a.max(axis=1) >= threshold
        x, a = pool[passed], a[passed]
        b = knn.predict_proba(x) if len(x) else a
        sure, agree = b.max(axis=1) >= threshold, a.argmax(axis=1) == b.argmax(axis=1)
        lead = a.max(axis=1) - b.max(axis=1)
        by_forest, by_knn = sure & (agree | (lead > 1e-6)), sure & (agree | (lead < -1e-6))
        given = [(x[by_knn], b[by_knn].argmax(axis=1)), (x[by_forest], a[by_forest].argmax(axis=1))]
        share = (by_forest | by_knn).sum() / len(pool)
    return given


def compute_accuracy(models: list[Any], x: Array, y: Array) -> float:
    return float(np.mean(np.add(*(m.predict_proba(x) for m in models)).argmax(axis=1) == y))


def scikit_learn(job: Job, watch: Stopwatch) -> float:
    from imblearn.combine import SMOTETomek
    from imblearn.over_sampling import SMOTE
    from scipy.stats import rankdata
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import train_test_split
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import MinMaxScaler
    from xgboost import XGBClassifier

    def select(x: Array, y: Array) -> Array:
        splits = XGBClassifier(n_jobs=-1, importance_type="weight").fit(x, y).feature_importances_
        rho = np.abs(np.corrcoef(rankdata(np.c_[y, x], axis=0).T)[0, 1:])
        return (splits > splits.mean()) | (rho >= np.median(rho))

    def balance(x: Array, y: Array) -> Any:
        smote = SMOTE(k_neighbors=min(5, np.bincount(y).min() - 1), random_state=1)
        return SMOTETomek(smote=smote, n_jobs=-1).fit_resample(x, y)

    def fit(train: tuple[Array, Array], given: list[tuple[Array, Array]]) -> list[Any]:
        forest = RandomForestClassifier(100, n_jobs=-1, random_state=1)
        pairs = zip((forest, KNeighborsClassifier(5, n_jobs=-1)), given, strict=True)
        return [m.fit(np.r_[train[0], x], np.r_[train[1], y]) for m, (x, y) in pairs]

    with watch:
        x, y, day = build_records(job)
        past, test = np.flatnonzero(day < TEST_DAY), day >= TEST_DAY
        known, pool = train_test_split(past, train_size=LABELLED, stratify=y[past], random_state=1)
        x = MinMaxScaler().fit(x[past]).transform(x)
        x = np.ascontiguousarray(x[:, select(x[known], y[known])])
        # The latest fifth of the labelled rows moves the threshold, and rejoins for the last fit.
        parts = np.split(known[day[known].argsort()], [len(known) * 4 // 5])
        scored = [(x[rows], y[rows]) for rows in parts]
        given = fit_enhanced(fit, balance(*scored[0]), scored, x[pool])
        return compute_accuracy(fit(balance(x[known], y[known]), given), x[test], y[test])


def intelex(job: Job, watch: Stopwatch) -> float:
    from sklearnex import patch_sklearn

    patch_sklearn(verbose=False)  # Also for the searches within imbalanced-learn.
    return scikit_learn(job, watch)


DROUGHT = Workload(
    "drought",
    prepare,
    "score.accuracy",
    target=2,
    peers={"scikit-learn-intelex": intelex, "scikit-learn": scikit_learn},
)
