"""Writes oracle.json: scikit-learn's calibration of overconfident scores."""

import json
from pathlib import Path

import numpy as np
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

rng = np.random.default_rng(1)
scores = rng.uniform(0.02, 0.98, 600).round(3)
actual = (rng.random(600) < expit(0.5 * logit(scores) - 0.4)).astype(int)
queries = np.linspace(0.05, 0.95, 19).round(4) + 0.0004
sigmoid = LogisticRegression(C=1e12).fit(logit(scores)[:, None], actual)
fixture = {
    "Scores": scores.tolist(),
    "Actual": actual.tolist(),
    "Queries": queries.tolist(),
    "Isotonic": IsotonicRegression(out_of_bounds="clip").fit(scores, actual).predict(queries).tolist(),
    "Sigmoid": sigmoid.predict_proba(logit(queries)[:, None])[:, 1].tolist(),
}
Path(__file__).with_name("oracle.json").write_text(json.dumps(fixture) + "\n")
