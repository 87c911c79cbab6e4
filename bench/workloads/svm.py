"""RBF support vector machines: one large fit of each kind, and a grid search."""

from typing import Any

import datasets
from workload import Job, Peer, Size, Stopwatch, Workload

COSTS = [0.1, 1, 10, 100]
GAMMAS = [0.001, 0.01, 0.1, 1]


def _job(size: Size, rows: int, learner: str, regression: bool = False, columns: int = 20) -> Job:
    train = size.rows(rows)
    make = datasets.make_regression_file if regression else datasets.make_classification_file
    data = make(train + size.rows(rows // 2), size.columns(columns))
    stages = f"  model: {learner}\n  score: {{use: evaluate}}\n"
    return Job(datasets.load_and_split(data, train) + stages, data, train)


def prepare_svc(size: Size) -> Job:
    return _job(size, 20_000, "{use: svc}")


def prepare_svc_27(size: Size) -> Job:
    return _job(size, 18_000, "{use: svc}", columns=27)


def prepare_svr(size: Size) -> Job:
    return _job(size, 20_000, "{use: svr}", regression=True)


def prepare_grid(size: Size) -> Job:
    space = f"{{c: {{values: {COSTS}}}, gamma: {{values: {GAMMAS}}}}}"
    options = (
        f"learner: {{use: svc}}, search: {{use: grid}}, space: {space}, metric: accuracy, folds: 5"
    )
    return _job(size, 2_000, f"{{use: tune, {options}}}")


def _peers(kind: str, search: bool = False) -> dict[str, Peer]:
    def score(module: Any, job: Job, watch: Stopwatch, jobs: int) -> float:
        from sklearn.model_selection import GridSearchCV

        model = getattr(module, kind)()
        if search:
            model = GridSearchCV(model, {"C": COSTS, "gamma": GAMMAS}, cv=5, n_jobs=jobs)
        with watch:
            x, y, x_test, y_test = datasets.read_split(job)
            return float(model.fit(x, y).score(x_test, y_test))

    def intelex(job: Job, watch: Stopwatch) -> float:
        from sklearnex import svm

        # Each of its fits uses every core already.
        return score(svm, job, watch, jobs=1)

    def scikit_learn(job: Job, watch: Stopwatch) -> float:
        import joblib
        from sklearn import svm

        # libsvm releases the GIL, and threads have no start-up to pay for.
        with joblib.parallel_config(backend="threading"):
            return score(svm, job, watch, jobs=-1)

    return {"scikit-learn-intelex": intelex, "scikit-learn": scikit_learn}


SVC = Workload("svc", prepare_svc, "score.accuracy", target=10, peers=_peers("SVC"))
SVC_27 = Workload("svc-27", prepare_svc_27, "score.accuracy", target=10, peers=_peers("SVC"))
SVR = Workload("svr", prepare_svr, "score.r2", target=2, peers=_peers("SVR"))
SVC_GRID = Workload(
    "svc-grid", prepare_grid, "score.accuracy", target=4, peers=_peers("SVC", search=True)
)
