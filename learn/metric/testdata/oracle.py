"""Writes oracle.json: scikit-learn's and NumPy's metrics for seeded predictions."""

import json
import warnings
from pathlib import Path

import numpy as np
from sklearn import metrics


def make_regression_case(
    seed: int, row_count: int, mean: float, sd: float, weighted: bool
) -> dict[str, object]:
    rng = np.random.default_rng(seed)
    actual = (mean + sd * rng.normal(size=row_count)).round(4)
    predicted = (actual + 0.4 * sd * rng.normal(size=row_count)).round(4)
    weights = rng.uniform(0.1, 3, row_count).round(2) if weighted else None
    mre = metrics.mean_absolute_percentage_error(actual, predicted, sample_weight=weights)
    covariance = np.cov(actual, predicted, aweights=weights)
    kge_terms = [
        covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]),
        np.sqrt(covariance[1, 1] / covariance[0, 0]),
        np.average(predicted, weights=weights) / np.average(actual, weights=weights),
    ]
    scores = {
        "mae": metrics.mean_absolute_error(actual, predicted, sample_weight=weights),
        "mre": mre,
        "rmse": metrics.root_mean_squared_error(actual, predicted, sample_weight=weights),
        "fma": 1 - mre,
        "r2": metrics.r2_score(actual, predicted, sample_weight=weights),
        "bias": np.average(predicted - actual, weights=weights),
        "kge": 1 - np.linalg.norm(np.array(kge_terms) - 1),
    }
    return {
        "actual": actual.tolist(),
        "predicted": predicted.tolist(),
        "weights": None if weights is None else weights.tolist(),
        "scores": scores,
    }


def make_classification_case(
    seed: int, class_count: int, test_classes: list[int], undecided_count: int, weighted: bool
) -> dict[str, object]:
    """The model knows `class_count` classes, and the rows have those in `test_classes`."""
    rng = np.random.default_rng(seed)
    actual = rng.choice(test_classes, 40)
    # Votes, as a forest has, so that many confidences tie.
    votes = rng.integers(1, 5, (40, class_count)) + 2 * (actual[:, None] == np.arange(class_count))
    confidence = votes / votes.sum(axis=1, keepdims=True)
    predicted = confidence.argmax(axis=1)
    predicted[:undecided_count] = -1
    weights = rng.uniform(0.1, 3, 40).round(2) if weighted else None
    labels = list(range(max(class_count, max(test_classes) + 1)))
    padded = np.pad(confidence, ((0, 0), (0, len(labels) - class_count)))
    positives = [1] if len(labels) == 2 else test_classes
    present = sorted((set(actual) | set(predicted)) - {-1})
    costs = rng.integers(1, 9, (len(labels), len(labels))) * (1 - np.eye(len(labels)))
    # An undecided row counts as the farthest class, and as the most costly one.
    farthest = np.where(
        predicted >= 0, predicted, np.where(2 * actual >= labels[-1], 0, labels[-1])
    )
    row_costs = np.where(predicted >= 0, costs[actual, predicted], costs.max(axis=1)[actual])
    scores = {
        "accuracy": metrics.accuracy_score(actual, predicted, sample_weight=weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(
            actual, predicted, sample_weight=weights
        ),
        "macro_f1": metrics.f1_score(
            actual, predicted, average="macro", labels=present, sample_weight=weights
        ),
        "kappa": metrics.cohen_kappa_score(actual, predicted, sample_weight=weights),
        "mcc": metrics.matthews_corrcoef(actual, predicted, sample_weight=weights),
        "auc": np.mean(
            [
                metrics.roc_auc_score(actual == k, padded[:, k], sample_weight=weights)
                for k in positives
            ]
        ),
        "average_precision": np.mean(
            [
                metrics.average_precision_score(actual == k, padded[:, k], sample_weight=weights)
                for k in positives
            ]
        ),
        "log_loss": metrics.log_loss(actual, padded, labels=labels, sample_weight=weights),
        "brier": metrics.brier_score_loss(actual, padded, labels=labels, sample_weight=weights),
        "weighted_kappa": metrics.cohen_kappa_score(
            actual, farthest, labels=labels, weights="quadratic", sample_weight=weights
        ),
        "class_mae": metrics.mean_absolute_error(actual, farthest, sample_weight=weights),
        "cost": np.average(row_costs, weights=weights),
    }
    return {
        "actual": actual.tolist(),
        "predicted": predicted.tolist(),
        "weights": None if weights is None else weights.tolist(),
        "confidence": confidence.tolist(),
        "costs": costs.tolist(),
        "scores": scores,
    }


warnings.simplefilter("ignore")
cases = [
    make_regression_case(1, 10, 17, 4, False),
    make_regression_case(2, 40, 0, 1, False),
    make_regression_case(3, 25, 1e6, 1, False),
    make_regression_case(9, 30, 5, 2, True),
    make_classification_case(4, 2, [0, 1], 0, False),
    make_classification_case(5, 4, [0, 1, 2, 3], 0, False),
    make_classification_case(6, 3, [0, 1, 2], 5, False),
    make_classification_case(7, 4, [0, 2], 0, False),
    make_classification_case(8, 2, [0, 1, 2], 0, False),
    make_classification_case(10, 2, [0, 1], 0, True),
    make_classification_case(11, 3, [0, 1, 2], 0, True),
]
Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
