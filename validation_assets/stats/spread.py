"""From each independent unit's share of the error to an interval."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from validation_assets.records import long_arrays
from validation_assets.records.dataset import Array
from validation_assets.records.long_arrays import (
    divided,
    is_long,
    is_rising,
    row_numbers,
    rowwise,
    stored,
    total,
)

LEVEL = 0.95
_SKEW_INFLATION = 1.5
"""A sample understates the skew of a long tail, most of all when it has missed the tail.
Set by `benchmarks/error_rates`."""
_DEGREES_OF_FREEDOM_KEPT = 0.6
"""Likewise its kurtosis. Ten groups of squared errors passed 4.8% of the time on their full nine degrees.
Set by `benchmarks/error_rates`."""


def quantile(level: float, degrees_of_freedom: float = np.inf) -> float:
    """How many standard errors a two-sided interval reaches, by Student's t."""
    from scipy.special import ndtri, stdtrit

    upper = (1 + level) / 2
    return float(stdtrit(degrees_of_freedom, upper) if np.isfinite(degrees_of_freedom) else ndtri(upper))


@dataclass(frozen=True)
class Spread:
    """The sampling distribution of an estimate."""

    variance: float
    degrees_of_freedom: float = np.inf
    skew: float = 0.0

    @classmethod
    def of(cls, influence: Array, sizes: Array | None = None) -> "Spread":
        """From two or more units' summed influence, and their sizes where these differ."""
        count = len(influence)
        leverage = None if sizes is None else divided(sizes, sizes.sum())

        def squares(own: Array, pull: Array | None) -> Array:
            # A large unit pulls the estimate towards itself, which shrinks its residual
            # (Bell and McCaffrey, 2002).
            shrinkage = np.maximum(1 - (1 / count if pull is None else pull), 1e-12)
            return np.asarray(np.square(own, dtype=np.float64) / shrinkage)

        def powers(own: Array, pull: Array | None) -> tuple[float, float]:
            shares = squares(own, pull) / variance
            return (shares**2).sum(), np.copysign(np.sqrt(shares) * shares, own).sum()

        variance = float(total(lambda *units: squares(*units).sum(), influence, leverage))
        if variance < 1e-30:
            return cls(0.0, count - 1)
        fourth, skew = map(float, total(powers, influence, leverage))
        # Satterthwaite (1946): a variance that rests on a few units has few degrees of freedom.
        # Normal influences have a concentration of 2 / count, which Student's t already allows for.
        concentration = fourth - 1 / count
        of_sizes = _of_equal_sizes(count) if sizes is None else cls.degrees_of_freedom_of(sizes)
        degrees_of_freedom = 1 / (1 / of_sizes + max(concentration - 2 / count, 0) / 2)
        return cls(variance, max(degrees_of_freedom, 1.0), skew)

    @classmethod
    def of_replicates(cls, replicates: Array, sizes: Array) -> "Spread":
        """From a bootstrap over units of these sizes. Resamples without a value are left out."""
        drawn, degrees_of_freedom = replicates[np.isfinite(replicates)], cls.degrees_of_freedom_of(sizes)
        if len(drawn) < 2 or (variance := float(drawn.var(ddof=1))) < 1e-30:
            return cls(0.0, degrees_of_freedom)
        skew = float(((drawn - drawn.mean()) ** 3).mean() / variance**1.5)
        return cls(
            variance * (1 + 1 / degrees_of_freedom), 1 / (1 / degrees_of_freedom + 1 / len(drawn)), skew
        )

    @staticmethod
    def degrees_of_freedom_of(sizes: Array) -> float:
        """One less than the number of units, or fewer where some are much larger than the rest."""
        whole = sizes.sum()
        return max(1 / float(total(lambda own: ((own / whole) ** 2).sum(), sizes)) - 1, 1.0)

    def times(self, factor: float) -> "Spread":
        """With so many times the variance."""
        return Spread(self.variance * factor, self.degrees_of_freedom, self.skew)

    def plus(self, other: "Spread") -> "Spread":
        """With an independent source of error added, by Satterthwaite's (1946) approximation."""
        if not (variance := self.variance + other.variance):
            return self
        variance_share = self.variance / variance
        concentration = (
            variance_share**2 / self.degrees_of_freedom + (1 - variance_share) ** 2 / other.degrees_of_freedom
        )
        return Spread(variance, 1 / concentration if concentration else np.inf, self.skew * variance_share)

    def around(self, value: float, level: float = LEVEL) -> tuple[float, float]:
        """A t interval, lengthened on the side of the long tail by the first Edgeworth term (Hall, 1992).

        The other side is never shortened: the skew is itself estimated, and worst where it matters most.
        That, and the two constants that widen the interval, are Assay's own.
        """
        degrees_of_freedom = max(
            min(self.degrees_of_freedom, 3), _DEGREES_OF_FREEDOM_KEPT * self.degrees_of_freedom
        )
        critical_value, standard_error = quantile(level, degrees_of_freedom), self.variance**0.5
        skew_correction = _SKEW_INFLATION * self.skew * (2 * quantile(level) ** 2 + 1) / 6
        below, above = (critical_value + max(sign * skew_correction, 0) for sign in (-1, 1))
        return value - standard_error * below, value + standard_error * above


@lru_cache(maxsize=8)
def _of_equal_sizes(count: int) -> float:
    return count - 1 if count > long_arrays.BLOCK else Spread.degrees_of_freedom_of(np.ones(count))


def shrunk_towards_zero(value: float, low: float) -> float:
    """A lower bound of a positive quantity, drawn on the scale of its logarithm, where it cannot pass 0."""
    return float(value * np.exp(low / value - 1)) if value > 0 else 0.0


def serial_variance_inflation(influence: Array) -> float:
    """How many periods are worth one independent one, as an autoregression of order one has it."""
    if not (squares := float(influence @ influence)):
        return 1.0
    count = len(influence)
    autocorrelation = float(influence[1:] @ influence[:-1]) / squares
    autocorrelation += (1 + 3 * autocorrelation) / count  # A short series understates it (Kendall, 1954).
    autocorrelation = min(max(autocorrelation, 0.0), (count - 1) / (count + 1))
    return (1 + autocorrelation) / (1 - autocorrelation)


def unit_codes(groups: Array | None, rows: int) -> Array:
    """Each row's unit as a code from 0, without gaps."""
    if groups is None:
        return np.arange(rows)
    import pandas as pd

    if (groups := np.asarray(groups)).dtype.kind in "iu" and is_long(len(groups)) and is_rising(groups):
        return row_numbers(len(groups))
    return stored(pd.factorize(groups, use_na_sentinel=False)[0])


def dense_codes(units: Array) -> Array:
    """Numbers from 0 in place of units from 0, in the same order and without gaps."""
    if len(units) and units.max() > 20 * len(units):
        return np.asarray(np.unique(units, return_inverse=True)[1])
    return rowwise((np.cumsum(np.bincount(units) > 0) - 1).take, units)


def unseen_share(units: float, level: float = LEVEL) -> float:
    """The largest share of the population that so many units could have missed altogether.

    Clopper and Pearson's (1934) upper bound for no events.
    """
    return float(1 - ((1 - level) / 2) ** (1 / units))
