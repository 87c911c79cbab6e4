"""Writes oracle.json: NumPy, pandas, SciPy and scikit-learn on seeded synthetic data."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import calibration, metrics


def main() -> None:
    rng = np.random.default_rng(1)
    values = rng.standard_t(2, size=30).round(3)
    actual = rng.integers(0, 3, size=60)
    confidence = (rng.random((60, 3)) + 0.4 * np.eye(3)[actual]).round(1)
    predicted = confidence.argmax(axis=1)
    estimates = (0.7 * values + rng.normal(0.3, 0.8, size=30)).round(3)
    top_class = calibration.calibration_curve(
        predicted == actual, confidence.max(axis=1) / 2, n_bins=5, strategy="quantile"
    )
    frame = pd.DataFrame({"a": actual, "b": predicted, "c": confidence[:, 0]})
    frame.loc[frame.index % 7 == 0, "c"] = np.nan
    fixture = {
        "Values": values.tolist(),
        "Quartiles": np.percentile(values, [25, 50, 75]).tolist(),
        "Interval": list(stats.t.interval(0.95, 29, values.mean(), stats.sem(values))),
        "Histogram": np.histogram(values, bins=7)[0].tolist(),
        "Actual": actual.tolist(),
        "Predicted": predicted.tolist(),
        "Confidence": confidence.tolist(),
        "Confusion": metrics.confusion_matrix(actual, predicted).tolist(),
        "AUC": [metrics.roc_auc_score(actual == k, confidence[:, k]) for k in range(3)],
        "AveragePrecision": [
            metrics.average_precision_score(actual == k, confidence[:, k]) for k in range(3)
        ],
        # The confidences were halved, because scikit-learn rejects values above 1.
        "Calibration": [top_class[0].tolist(), (2 * top_class[1]).tolist()],
        "Estimates": estimates.tolist(),
        "Fit": [
            metrics.r2_score(values, estimates),
            metrics.root_mean_squared_error(values, estimates),
        ],
        "Taylor": [
            estimates.std() / values.std(),
            stats.pearsonr(values, estimates).statistic,
            (estimates - values).std() / values.std(),
        ],
        "Pearson": frame.corr().to_numpy().tolist(),
        "Spearman": frame.corr(method="spearman").to_numpy().tolist(),
    }
    Path(__file__).with_name("oracle.json").write_text(json.dumps(fixture) + "\n")


if __name__ == "__main__":
    main()
