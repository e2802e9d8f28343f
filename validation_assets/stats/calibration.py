"""Whether stated probabilities come true as often as they say."""

from collections.abc import Callable

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.stats.scorers import Scorer, ratio

BINS = 10
_KNOTS = 4
_SIGN_BANDWIDTH = 0.5
"""The width of the smoothed sign, in standard errors of a bin. Its effect on the error rates is measured
in `benchmarks/error_rates`."""
_BIAS_ALLOWANCE = 0.7
"""The allowance for a bin whose gap is unclear, in its standard errors. Set by simulating the worst case,
which is the world `calibrated` of `benchmarks/error_rates`: a calibrated model against one that is
off by about one standard error in every bin."""


def claims(y: Array, prediction: Array) -> tuple[Array, Array]:
    """Whether each claim came true, and its probability: the positive class, or the top one of many."""
    if prediction.ndim == 1:
        return y == 1, prediction
    return prediction.argmax(axis=1) == y, prediction.max(axis=1)


def bin_of(stated: Array) -> Array:
    return np.asarray(np.minimum((stated * BINS).astype(np.intp), BINS - 1))


Binning = Callable[[Array], list[tuple[Array, Array]]]
"""From stated probabilities to each row's bins: pairs of a bin and the row's share in it."""


def equal_bins(stated: Array) -> list[tuple[Array, Array]]:
    return [(bin_of(stated), np.ones(len(stated)))]


def overlapping_bins(stated: Array) -> list[tuple[Array, Array]]:
    """A row is shared between the two nearest of four knots, so a small change of answer moves little."""
    position = stated * (_KNOTS - 1)
    below = np.minimum(position.astype(np.intp), _KNOTS - 2)
    return [(below, 1 - (position - below)), (below + 1, position - below)]


def calibration_line(y: Array, prediction: Array, weights: Array | None = None) -> tuple[float, float]:
    """Slope and intercept of a logistic regression of the outcome on the stated log-odds (Cox, 1958).

    A calibrated model has 1 and 0; a slope below 1 is overconfidence. NaN where no line fits.
    """
    from scipy.special import expit, logit

    came_true, stated = claims(y, prediction)
    design = np.column_stack([logit(stated.clip(1e-6, 1 - 1e-6)), np.ones(len(stated))])
    coefficients, weighted = np.zeros(2), design.T if weights is None else design.T * weights
    for _ in range(30):
        fitted = expit(design @ coefficients)
        information = (weighted * (fitted * (1 - fitted))) @ design
        if np.linalg.cond(information) > 1e10:
            break
        coefficients += (step := np.linalg.solve(information, weighted @ (came_true - fitted)))
        if np.abs(step).max() < 1e-6:
            return float(coefficients[0]), float(coefficients[1])
    return np.nan, np.nan


class CalibrationError(Scorer):
    """Expected calibration error over bins, by default ten of equal width,
    without the share that noise adds.

    The usual sum of |observed - stated| counts each bin's noise as error, which hides a real increase.
    Here each gap is multiplied by a smoothed sign, and Stein's (1981) lemma removes what the noise adds to
    that product, so a calibrated model scores zero on average before the floor at zero.
    The binned error is Naeini, Cooper and Hauskrecht's (2015); this correction is Assay's own.
    """

    def __init__(
        self, y: Array, prediction: Array, weights: Array | None = None, binning: Binning = equal_bins
    ) -> None:
        came_true, stated = claims(y, prediction)
        self.y, self.prediction = y, prediction
        self.weights = np.ones(len(y)) if weights is None else weights / weights.mean()
        self.binning, residuals = binning, self.weights * (came_true - stated)
        self.parts = [(bins, share * residuals) for bins, share in binning(stated)]
        self.gaps, self.squares = (
            np.sum([np.bincount(bins, part**k, BINS) for bins, part in self.parts], axis=0) for k in (1, 2)
        )

    def reweighted(self, weights: Array) -> Scorer:
        return CalibrationError(self.y, self.prediction, weights, self.binning)

    def weighted(self, weights: Array) -> Array:
        by_bin = np.zeros((len(self.y), BINS))
        for bins, part in self.parts:
            by_bin[np.arange(len(self.y)), bins] = part
        errors = _debiased(weights @ by_bin, weights @ by_bin**2)
        return np.asarray(np.maximum(ratio(errors.sum(axis=1), weights @ self.weights), 0))

    def linearised(self) -> tuple[float, Array]:
        value = max(float(_debiased(self.gaps, self.squares).sum()), 0) / len(self.y)
        signed = np.sum([np.sign(self.gaps)[bins] * part for bins, part in self.parts], axis=0)
        return value, (signed - signed.mean() * self.weights) / len(self.y)

    def bias(self) -> float:
        """A bin whose gap is within noise may have the wrong sign, and then counts for too little."""
        standard_errors = np.sqrt(self.squares)
        z_scores = ratio(np.abs(self.gaps), standard_errors, otherwise=0)
        return float(_BIAS_ALLOWANCE * (standard_errors * np.exp(-(z_scores**2) / 4)).sum() / len(self.y))

    def curvature(self, critical_value: float) -> float:
        """Where one bin holds most rows, its sign alone can turn, and no other bin averages that out."""
        overshoot = critical_value * np.sqrt(self.squares) - np.abs(self.gaps)
        removed = np.abs(self.gaps) - _debiased(self.gaps, self.squares).clip(0)
        return float(np.where(overshoot > 0, 2 * overshoot + removed, 0).max() / len(self.y))


def _debiased(gaps: Array, variances: Array) -> Array:
    from scipy.special import erf

    standard_errors = np.sqrt(variances)
    scaled = ratio(gaps, _SIGN_BANDWIDTH * standard_errors, otherwise=0)
    density = np.exp(-(scaled**2) / 2) / np.sqrt(2 * np.pi)
    return np.asarray(gaps * erf(scaled / np.sqrt(2)) - 2 * standard_errors * density / _SIGN_BANDWIDTH)
