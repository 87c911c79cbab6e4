"""Writes spi.csv: 40 years of monthly weather at two stations, with SPI and SPEI from SciPy."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd
from scipy import stats

Array: TypeAlias = npt.NDArray[np.float64]
CALIBRATION_END = "2010-12-31"
LIMIT = 3.09


def compute_gamma_probabilities(sample: Array, totals: Array) -> Array:
    """Fit a mass at zero, and a gamma distribution by maximum likelihood."""
    zero_fraction = np.mean(sample == 0)
    shape, _, scale = stats.gamma.fit(sample[sample > 0], floc=0)
    gamma = stats.gamma.cdf(totals, shape, scale=scale)
    return np.asarray(zero_fraction + (1 - zero_fraction) * gamma)


def compute_log_logistic_probabilities(sample: Array, totals: Array) -> Array:
    """Fit a log-logistic distribution by L-moments, mirrored if the skew is negative."""
    mean, l_scale, l_skew = stats.lmoment(sample, order=[1, 2, 3])
    if l_skew < 0:
        return 1 - compute_log_logistic_probabilities(-sample, -totals)
    shape = 1 / l_skew
    unit_mean = stats.fisk.mean(shape)
    scale = l_scale * shape / unit_mean
    return np.asarray(stats.fisk.cdf(totals, shape, mean - scale * unit_mean, scale))


def build_station(name: str, dryness: float, rng: np.random.Generator) -> pd.DataFrame:
    """Return one station's rows. Its summers often have no rain."""
    dates = pd.date_range("1981-01-01", periods=480, freq="MS")
    summer = (1 - np.cos(2 * np.pi * (dates.month.to_numpy() - 1) / 12)) / 2
    is_wet = rng.random(480) > dryness * summer
    rain = (is_wet * rng.gamma(2, 40 - 30 * summer)).round(1)
    loss = (20 + 90 * summer + rng.gamma(4, 5, 480)).round(1)
    frame = pd.DataFrame({"station": name, "date": dates, "rain": rain, "pet": loss})
    for column, values, months, compute in [
        ("expected_spi_1", rain, 1, compute_gamma_probabilities),
        ("expected_spi_3", rain, 3, compute_gamma_probabilities),
        ("expected_spei_6", rain - loss, 6, compute_log_logistic_probabilities),
    ]:
        totals, index = np.full(480, np.nan), np.full(480, np.nan)
        totals[months - 1 :] = np.convolve(values, np.ones(months), "valid")
        for month in range(1, 13):
            rows = (dates.month == month) & ~np.isnan(totals)
            sample = totals[rows & (dates <= CALIBRATION_END)]
            index[rows] = stats.norm.ppf(compute(sample, totals[rows]))
        frame[column] = index.clip(-LIMIT, LIMIT).round(6)
    return frame


def main() -> None:
    """Write the file beside this script."""
    rng = np.random.default_rng(1)
    stations = [build_station("coast", 0.1, rng), build_station("desert", 0.7, rng)]
    pd.concat(stations).to_csv(Path(__file__).with_suffix(".csv"), index=False)


if __name__ == "__main__":
    main()
