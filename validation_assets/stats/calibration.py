"""Whether stated probabilities come true as often as they say."""

from collections.abc import Callable

import numpy as np

from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import divided, ones, rowwise, total
from validation_assets.stats.predictions import predicted_class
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
    return predicted_class(prediction) == y, rowwise(lambda own: own.max(axis=1), prediction)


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
    log_odds, coefficients = rowwise(lambda own: logit(own.clip(1e-6, 1 - 1e-6)), stated), np.zeros(2)

    def sums(x: Array, outcome: Array, own_weights: Array | None) -> list[float]:
        fitted = expit(coefficients[0] * x + coefficients[1])
        spread, residuals = fitted * (1 - fitted), outcome - fitted
        if own_weights is not None:
            spread, residuals = spread * own_weights, residuals * own_weights
        moment = spread * x
        return [each.sum() for each in (moment * x, moment, spread, residuals * x, residuals)]

    for _ in range(30):
        found = total(sums, log_odds, came_true, weights)
        information = found[[[0, 1], [1, 2]]]
        if np.linalg.cond(information) > 1e10:
            break
        coefficients += (step := np.linalg.solve(information, found[3:]))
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
        self.y, self.prediction, self.binning = y, prediction, binning
        self.weights = ones(len(y)) if weights is None else divided(weights, weights.mean())
        self.gaps, self.squares = total(self._sums, y, prediction, self.weights)

    def _parts(self, y: Array, prediction: Array, weights: Array) -> list[tuple[Array, Array]]:
        """Pairs of each row's bin and its part in that bin's gap."""
        came_true, stated = claims(y, prediction)
        residuals = weights * (came_true - stated)
        return [(bins, share * residuals) for bins, share in self.binning(stated)]

    def _sums(self, *rows: Array) -> list[Array]:
        parts = self._parts(*rows)
        return [np.sum([np.bincount(bins, part**k, BINS) for bins, part in parts], axis=0) for k in (1, 2)]

    def reweighted(self, weights: Array) -> Scorer:
        return CalibrationError(self.y, self.prediction, weights, self.binning)

    def weighted(self, weights: Array) -> Array:
        by_bin = np.zeros((len(self.y), BINS))
        for bins, part in self._parts(self.y, self.prediction, self.weights):
            by_bin[np.arange(len(self.y)), bins] = part
        errors = _debiased(weights @ by_bin, weights @ by_bin**2)
        return np.asarray(np.maximum(ratio(errors.sum(axis=1), weights @ self.weights), 0))

    def linearised(self) -> tuple[float, Array]:
        value = max(float(_debiased(self.gaps, self.squares).sum()), 0) / len(self.y)
        signs, count = np.sign(self.gaps), len(self.y)
        mean = float(np.abs(self.gaps).sum()) / count

        def influence(y: Array, prediction: Array, weights: Array) -> Array:
            signed = sum(signs[bins] * part for bins, part in self._parts(y, prediction, weights))
            return np.asarray((signed - mean * weights) / count)

        return value, rowwise(influence, self.y, self.prediction, self.weights)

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
