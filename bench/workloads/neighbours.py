"""Exact nearest neighbours: the knn learner, and SMOTE with Tomek links."""

from functools import partial

import datasets
from workload import Job, Size, Stopwatch, Workload

_SCORE = "  model: {use: knn, k: 5}\n  score: {use: evaluate}\n"
_BALANCE = "  balance: {use: smote-tomek}\n" + _SCORE


def _prepare(
    size: Size, *, stages: str, shape: tuple[int, int], test: int, fractions: tuple[float, ...]
) -> Job:
    train = size.rows(shape[0])
    data = datasets.make_classification_file(
        train + size.rows(test), size.columns(shape[1]), fractions
    )
    return Job(datasets.load_and_split(data, train) + stages, data, train)


def _knn(kind: type, job: Job, watch: Stopwatch) -> float:
    with watch:
        x, y, x_test, y_test = datasets.read_split(job)
        return float(kind(5, n_jobs=-1).fit(x, y).score(x_test, y_test))


def scikit_learn(job: Job, watch: Stopwatch) -> float:
    from sklearn.neighbors import KNeighborsClassifier

    return _knn(KNeighborsClassifier, job, watch)


def intelex(job: Job, watch: Stopwatch) -> float:
    from sklearnex.neighbors import KNeighborsClassifier

    return _knn(KNeighborsClassifier, job, watch)


def imbalanced_learn(job: Job, watch: Stopwatch) -> float:
    from imblearn.combine import SMOTETomek
    from sklearn.neighbors import KNeighborsClassifier

    with watch:
        x, y, x_test, y_test = datasets.read_split(job)
        x, y = SMOTETomek(random_state=1, n_jobs=-1).fit_resample(x, y)
        return float(KNeighborsClassifier(5, n_jobs=-1).fit(x, y).score(x_test, y_test))


def _make_knn(name: str, shape: tuple[int, int], fractions: tuple[float, ...]) -> Workload:
    prepare = partial(_prepare, stages=_SCORE, shape=shape, test=20_000, fractions=fractions)
    peers = {"scikit-learn-intelex": intelex, "scikit-learn": scikit_learn}
    return Workload(name, prepare, "score.accuracy", target=6, peers=peers)


def _make_smote_tomek(name: str, shape: tuple[int, int], fractions: tuple[float, ...]) -> Workload:
    # A few test rows show that the balanced rows are as good, and add little time.
    prepare = partial(_prepare, stages=_BALANCE, shape=shape, test=2_000, fractions=fractions)
    peers = {"imbalanced-learn": imbalanced_learn}
    return Workload(name, prepare, "score.accuracy", target=15, peers=peers)


KNN = _make_knn("knn", (50_000, 64), datasets.SKEWED)
KNN_47 = _make_knn("knn-47", (70_000, 47), datasets.FOUR_CLASSES)
SMOTE_TOMEK = _make_smote_tomek("smote-tomek", (50_000, 64), datasets.SKEWED)
SMOTE_TOMEK_47 = _make_smote_tomek("smote-tomek-47", (36_000, 47), datasets.FOUR_CLASSES)
